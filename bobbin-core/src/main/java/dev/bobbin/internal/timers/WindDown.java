package dev.bobbin.internal.timers;

import dev.bobbin.internal.engine.OwnQueueEngine;
import dev.bobbin.internal.workers.Crew;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RunnableScheduledFuture;

/** Decides which timers outlive a shutdown, and closes the pool's queue after the last of them. */
public final class WindDown {
  private final Timers timers;
  private final TimerThread thread;
  private final Timetable timetable;
  private final OwnQueueEngine engine;
  private final Crew crew;

  private volatile boolean delayedRunAfterShutdown = true;
  private volatile boolean periodicRunAfterShutdown;

  /** Guarded by the control lock of {@link Timers}. */
  private boolean closed;

  WindDown(Timers timers, TimerThread thread) {
    this.timers = timers;
    this.thread = thread;
    this.timetable = timers.timetable;
    this.engine = timers.engine;
    this.crew = engine.crew();
  }

  boolean isClosed() {
    return closed;
  }

  boolean mayRepeat() {
    return !crew.isShutdown() || (periodicRunAfterShutdown && !crew.isStopping());
  }

  public boolean delayedRunAfterShutdown() {
    return delayedRunAfterShutdown;
  }

  public boolean periodicRunAfterShutdown() {
    return periodicRunAfterShutdown;
  }

  public void setDelayedRunAfterShutdown(boolean run) {
    delayedRunAfterShutdown = run;
    applyShutdownPolicies();
  }

  public void setPeriodicRunAfterShutdown(boolean run) {
    periodicRunAfterShutdown = run;
    applyShutdownPolicies();
  }

  /** Refuses new tasks. The pool's queue stays open until the last timer is in it. */
  public void shutdown() {
    engine.refuseNewTasks();
    engine.resume();
    applyShutdownPolicies();
  }

  private void applyShutdownPolicies() {
    if (!crew.isShutdown()) {
      return;
    }
    List<Timer<?>> pending =
        timers.controlled(
            () -> {
              timetable.withdrawCredit();
              return timetable.timers();
            });
    long now = timers.now();
    for (Timer<?> timer : pending) {
      // A one-shot timer that has left its wheel meanwhile may be running, and is not dropped.
      if (timer.isPeriodic()
          ? !periodicRunAfterShutdown
          : !delayedRunAfterShutdown && timer.deadline() > now && timers.remove(timer)) {
        Timers.drop(timer);
      }
    }
    Timers.purge(pending);
    if (!periodicRunAfterShutdown) {
      engine.queue().stream()
          .filter(task -> task instanceof RunnableScheduledFuture<?> due && due.isPeriodic())
          .forEach(engine::drop);
    }
    if (!closeIfFinished()) {
      // From here on it is the timer thread that looks out for the end.
      timers.controlled(thread::ensureRunning);
    }
    thread.wake();
  }

  /** After shutdown, closes the pool's queue once no timer can come due. Returns whether it has. */
  boolean closeIfFinished() {
    boolean finished =
        timers.controlled(
            () -> {
              // The pool first: a periodic task that is not in it by now is in a wheel.
              boolean mayComeBack = periodicRunAfterShutdown && engine.holdsTasks();
              closed |= !mayComeBack && timetable.withdrawCredit();
              return closed;
            });
    if (finished) {
      engine.shutdown();
    }
    return finished;
  }

  /** Refuses new tasks, and cancels the timers that are not due. Returns those. */
  public List<Runnable> cancelPending() {
    periodicRunAfterShutdown = false;
    engine.refuseNewTasks();
    timers.fireDue();
    List<Timer<?>> pending = takePending();
    pending.forEach(Timers::drop);
    return pending.stream().map(Timer::face).toList();
  }

  /** Returns every task that has not started, due ones first. */
  public List<Runnable> shutdownNow() {
    engine.refuseNewTasks();
    List<Timer<?>> pending = takePending();
    timers.dueQueue();
    List<Runnable> unstarted = new ArrayList<>(engine.shutdownNow());
    pending.forEach(timer -> unstarted.add(timer.face()));
    thread.wake();
    return unstarted;
  }

  private List<Timer<?>> takePending() {
    return timers.controlled(
        () -> {
          closed = true;
          timetable.withdrawCredit();
          return timetable.timers().stream()
              .filter(timers::remove)
              .sorted(Timer.BY_DEADLINE)
              .toList();
        });
  }
}
