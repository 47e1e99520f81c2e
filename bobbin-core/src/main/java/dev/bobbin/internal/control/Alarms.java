package dev.bobbin.internal.control;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Times a pool's timeouts and back-offs on a scheduler of their own, made on demand. The pool's own
 * threads would not do, as a timeout matters most when they are all busy.
 */
public final class Alarms {
  private final Supplier<ScheduledExecutorService> maker;
  private volatile @Nullable ScheduledExecutorService scheduler;

  private volatile boolean released;

  public Alarms(Supplier<ScheduledExecutorService> maker) {
    this.maker = maker;
  }

  /** Throws a refusal if no thread can start for it. */
  ScheduledFuture<?> set(long nanos, Runnable action) {
    while (true) {
      ScheduledExecutorService current = scheduler;
      if (current == null) {
        current = open();
      }
      try {
        ScheduledFuture<?> alarm = current.schedule(action, nanos, NANOSECONDS);
        if (released) {
          release();
        }
        return alarm;
      } catch (RejectedExecutionException refused) {
        if (!current.isShutdown()) {
          throw refused;
        }
      }
    }
  }

  static void cancel(@Nullable ScheduledFuture<?> alarm) {
    if (alarm != null) {
      alarm.cancel(false);
    }
  }

  /** Lets the threads end. Tasks that were handed back keep their alarms, and can set new ones. */
  public synchronized void release() {
    ScheduledExecutorService current = scheduler;
    scheduler = null;
    released = true;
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
