package dev.bobbin.internal.timers;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import dev.bobbin.internal.futures.FutureScope;
import dev.bobbin.stress.Scopes;
import dev.bobbin.stress.ordering.Claims;
import dev.bobbin.stress.ordering.InertThreads;
import dev.bobbin.stress.ordering.Patience;
import dev.bobbin.stress.ordering.Private;
import dev.bobbin.stress.ordering.StartLine;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.IZ_Result;
import org.openjdk.jcstress.infra.results.Z_Result;

/** Timers between the threads that add, cancel and fire them. No timer thread is started. */
public final class TimerRaces {
  private TimerRaces() {}

  /** A timer is cancelled as it goes into its wheel, as a periodic one does after each run. */
  @JCStressTest
  @Claims("TimerWheels.insert")
  @Outcome(id = "false", expect = ACCEPTABLE, desc = "One of the two removed it")
  @Outcome(expect = FORBIDDEN, desc = "The cancelled timer stayed in its wheel")
  @State
  public static class CancelledTimerIsRemoved {
    private final StartLine line = new StartLine();
    private final Timers timers = timers(() -> 0);
    private final Timer<?> timer = distantTimer(timers);

    public CancelledTimerIsRemoved() {
      addAndGrantCredit(distantTimer(timers));
    }

    @Actor
    public void scheduler() {
      line.cross();
      timers.schedule(timer);
    }

    @Actor
    public void canceller() {
      line.cross();
      timer.cancel(false);
    }

    @Arbiter
    public void stayed(Z_Result result) {
      result.r1 = timers.wheels.timers().contains(timer);
    }
  }

  /** After shutdown, the last timer is cancelled as the timer thread goes to sleep until it. */
  @JCStressTest
  @Claims("TimerThread.sleep")
  @Outcome(id = "true", expect = ACCEPTABLE, desc = "The timer thread ended")
  @Outcome(expect = FORBIDDEN, desc = "The timer thread slept on")
  @State
  public static class WakeOutlivesItsPermit {
    private static final VarHandle TIMER_THREAD = Private.field(Timers.class, "thread");
    private static final VarHandle THREAD = Private.field(TimerThread.class, "thread");

    private final StartLine line = new StartLine();
    private final Timers timers = timers(WakeOutlivesItsPermit::clockBehindALock);
    private final Timer<?> last = distantTimer(timers);

    public WakeOutlivesItsPermit() {
      addAndGrantCredit(last);
      timers.dispatcher.refuseNewTasks();
    }

    private static long clockBehindALock() {
      Patience.usePermit();
      return 0;
    }

    @Actor
    public void timerThread(Z_Result result) {
      TimerThread played = (TimerThread) TIMER_THREAD.get(timers);
      THREAD.setVolatile(played, Thread.currentThread());
      result.r1 = Patience.endsInTime(line, () -> Private.call(played, "run"));
    }

    @Actor
    public void canceller() {
      line.cross();
      last.cancel(false);
    }
  }

  /**
   * Two threads fire and run one periodic timer that is always due. They take it straight from the
   * wheel, as the pool's queue would only add fences.
   */
  @JCStressTest
  @Outcome(id = "0, true", expect = ACCEPTABLE, desc = "Both ran it, and each run saw the last")
  @Outcome(id = "0, false", expect = ACCEPTABLE, desc = "One thread had every run")
  @Outcome(expect = FORBIDDEN, desc = "A run missed the write of the last, or of the scheduler")
  @State
  public static class PeriodicRunSeesTheLast {
    private static final int LOOKS = 8;

    private final StartLine line = new StartLine();
    private final Timers timers = timers(() -> 0);
    private int writes;
    private int runsByFirst;
    private int runsBySecond;

    public PeriodicRunSeesTheLast() {
      addAndGrantCredit(distantTimer(timers));
    }

    @Actor
    public void first() {
      line.cross();
      writes++;
      timers.schedule(new PeriodicTimer(timers, () -> writes++, 0, 1, RepeatPolicy.FIXED_DELAY));
      runsByFirst = runWhatIsDue();
    }

    @Actor
    public void second() {
      line.cross();
      runsBySecond = runWhatIsDue();
    }

    private int runWhatIsDue() {
      int runs = 0;
      for (int i = 0; i < LOOKS; i++) {
        List<Timer<?>> due = new ArrayList<>();
        timers.wheels.takeDue(1, due);
        due.forEach(Timer::run);
        runs += due.size();
        StartLine.dawdle();
      }
      return runs;
    }

    @Arbiter
    public void lostWrites(IZ_Result result) {
      result.r1 = 1 + runsByFirst + runsBySecond - writes;
      result.r2 = runsByFirst > 0 && runsBySecond > 0;
    }
  }

  private static Timers timers(LongSupplier clock) {
    TimerOptions options = new TimerOptions(Integer.MAX_VALUE, RepeatPolicy.FIXED_DELAY, false);
    FutureScope scope = Scopes.plain(InertThreads.REPORTER);
    return new Timers("ordering", new InertThreads().dispatcher(1, 0), options, clock, scope);
  }

  private static Timer<?> distantTimer(Timers timers) {
    return new Timer<>(timers, () -> null, Patience.NANOS);
  }

  /** With credit, later timers take the fast path, which starts no thread. */
  private static void addAndGrantCredit(Timer<?> timer) {
    timer.timers().wheels.addAndGrantCredit(timer, Integer.MAX_VALUE, false);
  }
}
