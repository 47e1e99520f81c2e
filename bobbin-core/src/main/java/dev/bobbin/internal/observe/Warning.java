package dev.bobbin.internal.observe;

import dev.bobbin.PoolMonitor;
import dev.bobbin.ThreadPool;
import dev.bobbin.internal.dispatch.Dispatcher;
import dev.bobbin.internal.retry.Alarms;
import dev.bobbin.internal.support.Throttle;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Checks a pool periodically while it has tasks. An idle pool is not checked, and wakes nobody. */
abstract class Warning implements PoolMonitor {
  /** So a warning comes at most a quarter of its limit late. */
  private static final int CHECKS_PER_LIMIT = 4;

  private static final long SHORTEST_GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  final Dispatcher dispatcher;
  final long limitNanos;
  final Alarms alarms;
  final Throttle log;

  private final AtomicBoolean checkIsDue = new AtomicBoolean();
  private volatile @Nullable ScheduledFuture<?> nextCheck;
  private volatile boolean ended;

  Warning(Dispatcher dispatcher, Alarms alarms, long limitNanos) {
    this.dispatcher = dispatcher;
    this.limitNanos = limitNanos;
    this.alarms = alarms;
    this.log = new Throttle(dispatcher.reporter());
  }

  /** Call this after adding it as a monitor. */
  void begin() {
    scheduleCheck();
  }

  /** One thread at a time calls this. */
  abstract void check(long now);

  @Override
  public final void taskAccepted(ThreadPool source, Runnable task) {
    scheduleCheck();
  }

  @Override
  public void taskStarted(ThreadPool source, Runnable task, long waitNanos) {
    scheduleCheck();
  }

  /** Schedules a check, unless one is pending or this warning has ended. */
  final void scheduleCheck() {
    if (ended || checkIsDue.get() || !checkIsDue.compareAndSet(false, true)) {
      return;
    }
    boolean set = false;
    try {
      nextCheck =
          alarms.set(Math.max(limitNanos / CHECKS_PER_LIMIT, SHORTEST_GAP_NANOS), this::runCheck);
      set = true;
    } finally {
      if (!set) {
        checkIsDue.set(false);
      }
    }
    if (ended) {
      end();
    }
  }

  private void runCheck() {
    try {
      check(alarms.now());
    } finally {
      // Cleared before the pool is read, or a task that arrived in between would get no check.
      checkIsDue.set(false);
      if (dispatcher.activeCount() > 0 || !dispatcher.queue().isEmpty()) {
        scheduleCheck();
      }
    }
  }

  final void end() {
    ended = true;
    Alarms.cancel(nextCheck);
  }
}
