package dev.bobbin.internal.support;

import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * Waits briefly without parking: only where that paid last time, and one thread at a time.
 *
 * <p>It yields as it spins, since the thread that it waits for may need this very core. On a
 * crowded machine a yield gives a whole time slice to a stranger, so each such loss bars yielding
 * for a while, and for longer if it happens again. A spin that keeps the core cannot pay if both
 * threads are on it, so each that fails doubles the waits that go by without one.
 */
public final class Spinner {
  /** Twice a parked round trip ({@code round-trip}), and far below the gaps in {@code sparse}. */
  private static final long SPIN_NANOS = 20_000;

  /** Time for some dozens of items ({@code control-map}, and the small rounds of task control). */
  private static final long HEAD_START_NANOS = 4_000;

  /** Shorter than any time slice, and longer than the hiccups in {@code round-trip}. */
  private static final long LOST_SLICE_NANOS = 500_000;

  /** Keeps the slices lost in {@code crowded} to about one part in a hundred. */
  private static final long LONGEST_BAR_NANOS = 256_000_000;

  /** Keeps the failed spins in {@code crowded} to a few parts in a hundred. */
  private static final int MOST_WAITS_SAT_OUT = 128;

  /**
   * 1 while a thread spins. Padded, as it is written for every wait and the pool lies beside it.
   */
  private final PaddedLong occupied = new PaddedLong();

  private final LongSupplier progress;
  private volatile boolean pays;

  // Guarded by occupied.
  private long barredUntil = System.nanoTime();
  private long barNanos;
  private int penalty;
  private int waitsToSitOut;

  public Spinner() {
    this(() -> 0);
  }

  /**
   * A slice in which {@code progress} rose quickly went to the pool's own users, and is no loss.
   */
  public Spinner(LongSupplier progress) {
    this.progress = progress;
  }

  /** Returns whether {@code ready} came true. If not, the caller should park. */
  public <T> boolean spinUntil(Predicate<T> ready, T subject) {
    if (!pays || occupied.get() == 1 || !occupied.compareAndSet(0, 1)) {
      return false;
    }
    try {
      long start = System.nanoTime();
      return start - barredUntil >= 0
          ? spinYielding(ready, subject, start)
          : spinKeepingTheCore(ready, subject, start);
    } finally {
      occupied.set(0);
    }
  }

  /**
   * For a consumer that has caught up with its producer, and would take each item's cache line from
   * under it. Gives the producer a head start if waits have been short, and returns whether it did.
   */
  public boolean letProducerAhead() {
    if (!pays) {
      return false;
    }
    giveHeadStart();
    return true;
  }

  public static void giveHeadStart() {
    long start = System.nanoTime();
    do {
      Thread.onSpinWait();
    } while (System.nanoTime() - start < HEAD_START_NANOS);
  }

  /** Learns from a wait that was spent parked. */
  public void parkedFor(long nanos) {
    if (nanos < SPIN_NANOS && !pays) {
      pays = true;
    }
  }

  private <T> boolean spinYielding(Predicate<T> ready, T subject, long start) {
    long progressBefore = progress.getAsLong();
    boolean cameTrue = spin(ready, subject, start, true);
    long spun = System.nanoTime() - start;
    if (spun >= LOST_SLICE_NANOS && progress.getAsLong() - progressBefore < spun / SPIN_NANOS) {
      boolean again = start - barredUntil < Math.max(barNanos, spun);
      barNanos = again ? Math.min(4 * Math.max(barNanos, spun), LONGEST_BAR_NANOS) : 0;
      barredUntil = start + spun + barNanos;
    }
    return cameTrue;
  }

  private <T> boolean spinKeepingTheCore(Predicate<T> ready, T subject, long start) {
    if (waitsToSitOut > 0) {
      waitsToSitOut--;
      return false;
    }
    boolean cameTrue = spin(ready, subject, start, false);
    if (!cameTrue) {
      waitsToSitOut = penalty;
      penalty = Math.min(2 * penalty + 1, MOST_WAITS_SAT_OUT);
    } else if (penalty != 0) {
      penalty = 0;
    }
    return cameTrue;
  }

  private <T> boolean spin(Predicate<T> ready, T subject, long start, boolean yielding) {
    do {
      if (yielding) {
        Thread.yield();
      } else {
        Thread.onSpinWait();
      }
      if (ready.test(subject)) {
        return true;
      }
    } while (System.nanoTime() - start < SPIN_NANOS);
    pays = false;
    return false;
  }
}
