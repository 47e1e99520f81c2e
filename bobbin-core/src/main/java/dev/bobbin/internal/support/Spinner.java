package dev.bobbin.internal.support;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

/**
 * Waits briefly without parking, but only where that paid last time, and for one thread at a time.
 */
public final class Spinner {
  private static final long SPIN_NANOS = 20_000;

  private final AtomicBoolean occupied = new AtomicBoolean();
  private volatile boolean pays;

  /** Returns whether {@code ready} came true. If not, the caller should park. */
  public <T> boolean spinUntil(Predicate<T> ready, T subject) {
    if (!pays || occupied.get() || !occupied.compareAndSet(false, true)) {
      return false;
    }
    try {
      long start = System.nanoTime();
      do {
        Thread.yield();
        if (ready.test(subject)) {
          return true;
        }
      } while (System.nanoTime() - start < SPIN_NANOS);
      pays = false;
      return false;
    } finally {
      occupied.setRelease(false);
    }
  }

  /** Learns from a wait that was spent parked. */
  public void parkedFor(long nanos) {
    if (nanos < SPIN_NANOS && !pays) {
      pays = true;
    }
  }
}
