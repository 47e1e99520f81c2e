package dev.bobbin.stress.models;

import static org.jetbrains.lincheck.util.AnalysisSectionsKt.enterIgnoredSection;
import static org.jetbrains.lincheck.util.AnalysisSectionsKt.leaveIgnoredSection;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import org.jetbrains.kotlinx.lincheck.runner.Runner;
import org.jetbrains.kotlinx.lincheck.strategy.managed.BaseObjectTracker;
import org.jetbrains.kotlinx.lincheck.strategy.managed.ManagedStrategy;
import org.jetbrains.kotlinx.lincheck.strategy.managed.ManagedStrategySettings;
import org.jetbrains.kotlinx.lincheck.strategy.managed.MemoryTracker;
import org.jetbrains.kotlinx.lincheck.strategy.managed.MonitorTracker;
import org.jetbrains.kotlinx.lincheck.strategy.managed.ObjectTracker;
import org.jetbrains.kotlinx.lincheck.strategy.managed.ParkingTracker;
import org.jetbrains.kotlinx.lincheck.strategy.managed.modelchecking.ModelCheckingMonitorTracker;
import org.jetbrains.kotlinx.lincheck.strategy.managed.modelchecking.ModelCheckingParkingTracker;
import org.jetbrains.lincheck.jvm.agent.LincheckInstrumentation;
import sun.nio.ch.lincheck.ResultInterceptor;
import sun.nio.ch.lincheck.ThreadDescriptor;

/**
 * Tells Lincheck which thread runs next, and what time it is.
 *
 * <p>Lincheck's own strategy does not suit a pool. It lets every park return unasked, which hides a
 * lost wake-up. Its clock stands still, so a bounded spin never ends. And it charges for each
 * switch, so its budget is gone before two workers have fallen asleep. The class extended here is
 * internal to Lincheck, and may change with its version.
 */
final class Conductor extends ManagedStrategy {
  private static final int MAIN = 0;
  private static final int NOBODY = -1;

  /** Treats every object as shared, so it need not spend time on following them. */
  private final ObjectTracker objects =
      new BaseObjectTracker(/* shouldOverwriteNewObjectsIdentityHashCode= */ false) {
        @Override
        public boolean shouldTrackObject(Object object) {
          return false;
        }
      };

  private final MonitorTracker monitors = new ModelCheckingMonitorTracker();
  private final ParkingTracker parks =
      new ModelCheckingParkingTracker(/* allowSpuriousWakeUps= */ false);
  private final Schedules schedules;

  private ModelClock clock;
  private boolean racing;
  private int preemptor;

  Conductor(Runner runner, ManagedStrategySettings settings, Schedules schedules) {
    super(runner, settings, false, LincheckInstrumentation.INSTANCE.getContext());
    this.schedules = schedules;
  }

  ModelClock clock() {
    return clock;
  }

  /** Holds the main thread until no other can run. Only a race is run in more than one way. */
  void runOthers(boolean race) {
    racing = race;
    unblockInterruptedThreads();
    while (!others(MAIN, this::canRun).isEmpty()) {
      switchCurrentThread(MAIN, null);
    }
    racing = false;
  }

  boolean othersHaveEnded() {
    return others(MAIN, thread -> !getThreadScheduler().isFinished(thread)).isEmpty();
  }

  @Override
  public boolean nextInvocation() {
    return schedules.advance();
  }

  @Override
  protected void initializeInvocation() {
    super.initializeInvocation();
    schedules.rewind();
    clock = new ModelClock();
    racing = false;
    preemptor = NOBODY;
  }

  @Override
  protected void onSwitchPoint(int current) {
    unblockInterruptedThreads();
  }

  @Override
  protected boolean shouldSwitch() {
    if (!racing) {
      return false;
    }
    List<Integer> rivals = others(getThreadScheduler().getCurrentThreadId(), this::canRun);
    int rival = rivals.isEmpty() ? NOBODY : schedules.preemptor(rivals.size());
    preemptor = rival == NOBODY ? NOBODY : rivals.get(rival);
    return preemptor != NOBODY;
  }

  @Override
  protected int chooseThread(int current) {
    if (preemptor != NOBODY) {
      int chosen = preemptor;
      preemptor = NOBODY;
      return chosen;
    }
    List<Integer> ready = others(current, this::isActive);
    if (!ready.isEmpty()) {
      return ready.get(racing ? schedules.choose(ready.size()) : 0);
    }
    // Those that spin take turns, since each may be waiting for another.
    List<Integer> spinning = others(current, this::canRun);
    if (!spinning.isEmpty()) {
      return spinning.stream()
          .filter(thread -> thread > current)
          .findFirst()
          .orElse(spinning.get(0));
    }
    return current != MAIN && isActive(MAIN) ? MAIN : NOBODY;
  }

  private boolean canRun(int thread) {
    return isActive(thread) || getThreadScheduler().isLiveLocked(thread);
  }

  /** Leaves out the main thread too, which takes no part in a race. */
  private List<Integer> others(int current, IntPredicate wanted) {
    List<Integer> others = new ArrayList<>();
    for (int thread : getThreadScheduler().getRegisteredThreadIds()) {
      if (thread != current && thread != MAIN && wanted.test(thread)) {
        others.add(thread);
      }
    }
    return others;
  }

  @Override
  public void onMethodCall(
      ThreadDescriptor thread,
      int location,
      int method,
      Object receiver,
      Object[] arguments,
      ResultInterceptor result) {
    super.onMethodCall(thread, location, method, receiver, arguments, result);
    if (receiver == null) {
      enterIgnoredSection();
      if (nameOf(method).equals("nanoTime")) {
        Object lincheckData = result.getEventTrackerData();
        result.reset();
        result.setEventTrackerData(lincheckData);
        result.interceptResult(clock.read());
      } else if (nameOf(method).equals("parkNanos")) {
        clock.beginPark((long) arguments[arguments.length - 1]);
        if (arguments[0].getClass().getSimpleName().equals("Stripe")) {
          clock.beginNap();
        }
      }
      leaveIgnoredSection();
    }
  }

  @Override
  public void park(ThreadDescriptor thread, int location) {
    super.park(thread, location);
    enterIgnoredSection();
    clock.endPark();
    leaveIgnoredSection();
  }

  /** Spares Lincheck a snapshot of all that a constant leads to. No model changes a static. */
  @Override
  public void beforeReadField(
      ThreadDescriptor thread, int location, Object owner, int field, ResultInterceptor result) {
    if (owner != null) {
      super.beforeReadField(thread, location, owner, field, result);
    }
  }

  private static String nameOf(int method) {
    return LincheckInstrumentation.INSTANCE
        .getContext()
        .getMethodPool()
        .get(method)
        .getMethodName();
  }

  @Override
  protected ObjectTracker getObjectTracker() {
    return objects;
  }

  @Override
  protected MemoryTracker getMemoryTracker() {
    return null;
  }

  @Override
  protected MonitorTracker getMonitorTracker() {
    return monitors;
  }

  @Override
  protected ParkingTracker getParkingTracker() {
    return parks;
  }
}
