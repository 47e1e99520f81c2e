package dev.bobbin.internal.timers;

import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.threads.PoolThreadFactory;
import dev.bobbin.internal.workers.WorkerSet;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The thread that sleeps until the next deadline. It runs no task.
 *
 * <p>It is a daemon, and while it lives the pool keeps at least one worker. So a due timer always
 * has a thread, and it is the user's thread factory that decides whether timers keep the JVM alive.
 */
final class TimerThread {
  /** Linux ends a timed wait this much late, so the wait is cut short by it ({@code lateness}). */
  private static final long TIMER_SLACK_NANOS = 50_000;

  /** A fifth of this slows {@code timer-periodic} by a tenth, and more gains nothing. */
  private static final long BATCH_NANOS = 250_000;

  /** How long it stays with no timer, so that one timer after another does not restart it. */
  private static final long LINGER_NANOS = TimeUnit.SECONDS.toNanos(1);

  /**
   * The poll interval where nobody wakes this thread: after a failure, and while the last tasks
   * finish after shutdown.
   */
  private static final long RECHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  private final String name;
  private final Timers timers;
  private final WorkerSet workers;
  private final ThreadFactory factory;

  private volatile boolean woken;

  /** Written under the control lock. */
  private volatile @Nullable Thread thread;

  TimerThread(String poolName, Timers timers) {
    this.name = poolName + "-timer";
    this.timers = timers;
    this.workers = timers.dispatcher.workers();
    this.factory = new PoolThreadFactory(name, /* daemons= */ true);
  }

  /**
   * Call this under the control lock. Returns whether it started the thread, and throws a refusal
   * if that or a worker does not start.
   */
  boolean ensureRunning() {
    if (thread != null) {
      return false;
    }
    try {
      workers.keepOneThread(true);
      timers.dispatcher.ensureOneThread();
      start();
      return true;
    } finally {
      workers.keepOneThread(thread != null);
    }
  }

  private void start() {
    try {
      Thread started = factory.newThread(this::run);
      started.setName(name);
      // It runs no task, and would pin the loader for as long as a timer is pending.
      started.setContextClassLoader(TimerThread.class.getClassLoader());
      started.start();
      thread = started;
    } catch (OutOfMemoryError failure) {
      throw timers.reporter.refusal("could not start its timer thread: " + failure, failure);
    }
  }

  void wake() {
    woken = true;
    LockSupport.unpark(thread);
  }

  private void sleep(long nanos) {
    // Pairs with wake(). The permit alone is not enough: any lock on the way here may have used it.
    if (!woken) {
      LockSupport.parkNanos(this, nanos);
    }
  }

  private void run() {
    boolean needed = true;
    while (needed) {
      Thread.interrupted();
      woken = false;
      try {
        needed = fireAndWait();
      } catch (Throwable failure) {
        timers.reporter.warn("met an error while firing timers, and will try again", failure);
        sleep(RECHECK_NANOS);
      }
    }
  }

  private boolean fireAndWait() {
    long next = timers.fireDue();
    if (timers.dispatcher.seemsBacklogged()) {
      pauseForLargerBatch();
    }
    if (next != Wheel.NEVER) {
      long nanos = timers.nanosToSleepUntil(next);
      sleep(nanos > TIMER_SLACK_NANOS ? nanos - TIMER_SLACK_NANOS : nanos);
      return true;
    }
    if (workers.isShutdown()) {
      if (timers.shutdown.closeIfFinished()) {
        return false;
      }
      sleep(RECHECK_NANOS);
      return true;
    }
    Deadline linger = Deadline.after(LINGER_NANOS);
    sleep(LINGER_NANOS);
    return linger.nanosLeft() > 0 || !timers.controlled(this::leaveIfUnneeded);
  }

  /**
   * Pauses while the workers have a backlog, so that the next batch is larger. Each batch locks the
   * wheels against threads that add timers.
   */
  private void pauseForLargerBatch() {
    Deadline end = Deadline.after(BATCH_NANOS);
    for (long left = BATCH_NANOS; left > 0 && !Thread.interrupted(); left = end.nanosLeft()) {
      LockSupport.parkNanos(this, left);
    }
  }

  private boolean leaveIfUnneeded() {
    if (workers.isShutdown() || !timers.wheels.withdrawCredit()) {
      return false;
    }
    timers.wheels.resetAlarm();
    thread = null;
    workers.keepOneThread(false);
    return true;
  }
}
