package dev.bobbin.internal.support;

import java.util.function.LongSupplier;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

/**
 * Waits briefly without parking: only where that paid last time, and one thread at a time.
 *
 * <p>It yields as it spins, since the thread that it waits for may need this very core. On a
 * crowded machine a yield gives a whole time slice to a stranger, so each such loss bars spinning
 * for a while, and for longer if it happens again.
 */
public final class Spinner {
  /** Twice a parked round trip ({@code round-trip}), and far below the gaps in {@code sparse}. */
  private static final long SPIN_NANOS = 20_000;

  /** Shorter than any time slice, and longer than the hiccups in {@code round-trip}. */
  private static final long LOST_SLICE_NANOS = 500_000;

  /** Keeps the slices lost in {@code crowded} to about one part in a hundred. */
  private static final long LONGEST_BAR_NANOS = 256_000_000;

  /** 1 while a thread spins. Padded, or it slows whoever reads the pool beside it ({@code futures}). */
  private final PaddedLong occupied = new PaddedLong();

  private final LongSupplier progress;
  private volatile boolean pays;
  private volatile long barredUntil = System.nanoTime();

  /** Guarded by {@link #occupied}. */
  private long barNanos;

  public Spinner() {
    this(() -> 0);
  }

  /** A slice in which {@code progress} rose quickly went to the pool's own users, and is no loss. */
  public Spinner(LongSupplier progress) {
    this.progress = progress;
  }

  /** Returns whether {@code ready} came true. If not, the caller should park. */
  public <T> boolean spinUntil(Predicate<T> ready, T subject) {
    if (!pays || occupied.get() == 1 || !occupied.compareAndSet(0, 1)) {
      return false;
    }
    try {
      long progressBefore = progress.getAsLong();
      long start = System.nanoTime();
      long spun;
      boolean cameTrue;
      do {
        Thread.yield();
        cameTrue = ready.test(subject);
        spun = System.nanoTime() - start;
      } while (!cameTrue && spun < SPIN_NANOS);
      if (spun >= LOST_SLICE_NANOS && progress.getAsLong() - progressBefore < spun / SPIN_NANOS) {
        bar(start, spun);
      } else if (!cameTrue) {
        pays = false;
      }
      return cameTrue;
    } finally {
      occupied.set(0);
    }
  }

  /** Learns from a wait that was spent parked. The times are from {@link System#nanoTime}. */
  public void parked(long from, long until) {
    if (until - from < SPIN_NANOS && !pays && until - barredUntil >= 0) {
      pays = true;
    }
  }

  private void bar(long start, long lostNanos) {
    boolean again = start - barredUntil < Math.max(barNanos, lostNanos);
    barNanos = again ? Math.min(4 * Math.max(barNanos, lostNanos), LONGEST_BAR_NANOS) : 0;
    barredUntil = start + lostNanos + barNanos;
    pays = false;
  }
}
