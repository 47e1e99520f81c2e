package dev.bobbin.internal.retry;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.bobbin.internal.dispatch.RateLimiter;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Times a pool's timeouts, back-offs and rate limit on a scheduler of their own, made on demand.
 * The pool's own threads would not do, as a timeout matters most when they are all busy.
 */
public final class Alarms implements RateLimiter.Clock {
  /** How long a batch that never fills may keep the alarm threads. */
  private static final long LONGEST_BATCH_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final long PAUSE_FOR_HEAP_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  private final Supplier<ScheduledExecutorService> maker;
  private final @Nullable LongSupplier timeSource;
  private volatile @Nullable ScheduledExecutorService scheduler;
  private volatile @Nullable TimeoutBatch batch;
  private volatile boolean released;

  /** Batches that may yet set timers, and so need a scheduler that is not shut down. */
  private final AtomicInteger pendingBatches = new AtomicInteger();

  /** The time source is that of the schedulers, and null for the system's clock. */
  public Alarms(Supplier<ScheduledExecutorService> maker, @Nullable LongSupplier timeSource) {
    this.maker = maker;
    this.timeSource = timeSource;
  }

  @Override
  public boolean isReal() {
    return timeSource == null;
  }

  @Override
  public long now() {
    return timeSource == null ? System.nanoTime() : timeSource.getAsLong();
  }

  /** Like {@link #set}, for an alarm that will most likely be cancelled. */
  Timeout setTimeout(long nanos, Runnable action) {
    long now = now();
    Timeout timeout = new Timeout(this, now + nanos, action);
    // A user's clock could jump between a batch coming due and its timers being set.
    if (timeSource != null || released || !joinBatch(timeout, now, nanos)) {
      timeout.arm(nanos);
    }
    return timeout;
  }

  private boolean joinBatch(Timeout timeout, long now, long nanos) {
    TimeoutBatch open = batch;
    if (open == null || open.isFull()) {
      // A rival's batch that this replaces still comes due, and only fails to fill.
      open = openBatch(now, Math.min(nanos, LONGEST_BATCH_NANOS));
      batch = open;
    }
    return open.nanosLeftAt(now) <= nanos && open.add(timeout);
  }

  private TimeoutBatch openBatch(long now, long nanos) {
    TimeoutBatch opened = null;
    pendingBatches.incrementAndGet();
    try {
      opened = new TimeoutBatch(this, now, nanos);
      return opened;
    } finally {
      if (opened == null) {
        batchEnded();
      }
    }
  }

  void batchEnded() {
    if (pendingBatches.decrementAndGet() == 0 && released) {
      letThreadsEnd();
    }
  }

  /** Throws a refusal if no thread can start for it. */
  @Override
  public ScheduledFuture<?> set(long nanos, Runnable action) {
    while (true) {
      ScheduledExecutorService current = scheduler;
      if (current == null) {
        current = open();
      }
      try {
        ScheduledFuture<?> alarm = current.schedule(action, nanos, NANOSECONDS);
        if (released) {
          letThreadsEnd();
        }
        return alarm;
      } catch (RejectedExecutionException refused) {
        if (!current.isShutdown()) {
          throw refused;
        }
      }
    }
  }

  /** For a step that must be tried again, as nobody else knows that it is due. */
  static void waitForHeap() {
    LockSupport.parkNanos(PAUSE_FOR_HEAP_NANOS);
  }

  public static void cancel(@Nullable ScheduledFuture<?> alarm) {
    if (alarm != null) {
      alarm.cancel(false);
    }
  }

  /** Lets the threads end. Tasks that were handed back keep their alarms, and can set new ones. */
  public void release() {
    released = true;
    TimeoutBatch open = batch;
    if (open != null) {
      open.seal();
    }
    letThreadsEnd();
  }

  private synchronized void letThreadsEnd() {
    if (pendingBatches.get() > 0) {
      return;
    }
    ScheduledExecutorService current = scheduler;
    scheduler = null;
    if (current != null) {
      current.shutdown();
    }
  }

  private synchronized ScheduledExecutorService open() {
    ScheduledExecutorService current = scheduler;
    if (current == null) {
      current = maker.get();
      scheduler = current;
    }
    return current;
  }
}
