package dev.bobbin;

import dev.bobbin.internal.control.Alarms;
import dev.bobbin.internal.support.Throttle;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Looks at a pool now and then, for as long as it has tasks. An idle pool stays asleep. */
abstract class Warning implements PoolMonitor {
  /** So a warning comes at most a quarter of its limit late. */
  private static final int LOOKS_PER_LIMIT = 4;

  private static final long SHORTEST_GAP_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  final ThreadPool pool;
  final long limitNanos;
  final Alarms alarms;
  final Throttle log;

  private final AtomicBoolean patrolling = new AtomicBoolean();
  private volatile @Nullable ScheduledFuture<?> nextLook;
  private volatile boolean ended;

  Warning(ThreadPool pool, long limitNanos) {
    this.pool = pool;
    this.limitNanos = limitNanos;
    this.alarms = pool.features.alarms;
    this.log = new Throttle(pool.engine.reporter());
  }

  /** Call this once it is told of the pool's tasks. */
  void begin() {
    patrol();
  }

  /** One thread at a time calls this. */
  abstract void look(long now);

  @Override
  public final void taskAccepted(ThreadPool source, Runnable task) {
    patrol();
  }

  @Override
  public void taskStarted(ThreadPool source, Runnable task, long waitNanos) {
    patrol();
  }

  /** Sees that there will be another look. */
  final void patrol() {
    if (ended || patrolling.get() || !patrolling.compareAndSet(false, true)) {
      return;
    }
    boolean set = false;
    try {
      nextLook =
          alarms.set(Math.max(limitNanos / LOOKS_PER_LIMIT, SHORTEST_GAP_NANOS), this::round);
      set = true;
    } finally {
      if (!set) {
        patrolling.set(false);
      }
    }
    if (ended) {
      end();
    }
  }

  private void round() {
    try {
      look(alarms.now());
    } finally {
      // Before the pool is asked, or a task that came in between would find nobody to look at it.
      patrolling.set(false);
      if (pool.engine.activeCount() > 0 || !pool.engine.queue().isEmpty()) {
        patrol();
      }
    }
  }

  final void end() {
    ended = true;
    Alarms.cancel(nextLook);
  }
}
