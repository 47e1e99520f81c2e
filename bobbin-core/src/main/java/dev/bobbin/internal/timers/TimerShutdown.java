package dev.bobbin.internal.timers;

import dev.bobbin.internal.dispatch.OwnQueueDispatcher;
import dev.bobbin.internal.workers.WorkerSet;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RunnableScheduledFuture;

/** Decides which timers outlive a shutdown, and closes the pool's queue after the last of them. */
public final class TimerShutdown {
  private final Timers timers;
  private final TimerThread thread;
  private final TimerWheels wheels;
  private final OwnQueueDispatcher dispatcher;
  private final WorkerSet workers;

  private volatile boolean delayedRunAfterShutdown = true;
  private volatile boolean periodicRunAfterShutdown;

  /** Guarded by the control lock of {@link Timers}. */
  private boolean closed;

  TimerShutdown(Timers timers, TimerThread thread) {
    this.timers = timers;
    this.thread = thread;
    this.wheels = timers.wheels;
    this.dispatcher = timers.dispatcher;
    this.workers = dispatcher.workers();
  }

  boolean isClosed() {
    return closed;
  }

  boolean mayRepeat() {
    return !workers.isShutdown() || (periodicRunAfterShutdown && !workers.isStopping());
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
    dispatcher.refuseNewTasks();
    dispatcher.resume();
    applyShutdownPolicies();
  }

  private void applyShutdownPolicies() {
    if (!workers.isShutdown()) {
      return;
    }
    List<Timer<?>> pending =
        timers.controlled(() -> {
          wheels.withdrawCredit();
          return wheels.timers();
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
      dispatcher.queue().stream()
          .filter(task -> task instanceof RunnableScheduledFuture<?> due && due.isPeriodic())
          .forEach(dispatcher::drop);
    }
    if (!closeIfFinished()) {
      // From here on, the timer thread closes the queue after the last timer.
      timers.controlled(thread::ensureRunning);
    }
    thread.wake();
  }

  /** After shutdown, closes the pool's queue once no timer can come due. Returns whether it has. */
  boolean closeIfFinished() {
    boolean finished =
        timers.controlled(() -> {
          // Check the pool before the wheels: a periodic task that has left it is in a wheel.
          boolean mayComeBack = periodicRunAfterShutdown && !dispatcher.quiescence().isIdle();
          closed |= !mayComeBack && wheels.withdrawCredit();
          return closed;
        });
    if (finished) {
      dispatcher.shutdown();
    }
    return finished;
  }

  /** Refuses new tasks, and cancels the timers that are not due. Returns those. */
  public List<Runnable> cancelPending() {
    periodicRunAfterShutdown = false;
    dispatcher.refuseNewTasks();
    timers.fireDue();
    List<Timer<?>> pending = takePending();
    pending.forEach(Timers::drop);
    return pending.stream().map(Timer::visibleTask).toList();
  }

  /** Returns every task that has not started, due ones first. */
  public List<Runnable> shutdownNow() {
    dispatcher.refuseNewTasks();
    List<Timer<?>> pending = takePending();
    timers.dueQueue();
    List<Runnable> unstarted = new ArrayList<>(dispatcher.shutdownNow());
    pending.forEach(timer -> unstarted.add(timer.visibleTask()));
    thread.wake();
    return unstarted;
  }

  private List<Timer<?>> takePending() {
    return timers.controlled(() -> {
      closed = true;
      wheels.withdrawCredit();
      return wheels.timers().stream().filter(timers::remove).sorted(Timer.BY_DEADLINE).toList();
    });
  }
}
