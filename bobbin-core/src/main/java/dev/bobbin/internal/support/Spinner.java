package dev.bobbin.internal.support;

import java.util.function.LongSupplier;
import java.util.function.Predicate;

/**
 * Waits briefly without parking: only while its {@link SpinBudget} allows, and one thread at a
 * time.
 *
 * <p>It yields as it spins, since the thread that it waits for may need this very core. On a
 * crowded machine a yield gives a whole time slice to a stranger, so each such loss bars yielding
 * for a while, and for longer if it happens again.
 */
public final class Spinner {
  /** The CPU time of a sleep and a wake-up ({@code steady-random-100k}). */
  private static final long WAKE_NANOS = 4_000;

  /** Time for some dozens of items ({@code control-map}, and the small rounds of task control). */
  private static final long HEAD_START_NANOS = 4_000;

  /** Shorter than any time slice, and longer than the hiccups in {@code round-trip}. */
  private static final long LOST_SLICE_NANOS = 500_000;

  /** Any thread that submits less often than this is not what took the slice. */
  private static final long SLOWEST_PROGRESS_NANOS = 20_000;

  /** Keeps the slices lost in {@code crowded} to about one part in a hundred. */
  private static final long LONGEST_BAR_NANOS = 256_000_000;

  /**
   * 1 while a thread spins. Padded, as it is written for every wait and the pool lies beside it.
   */
  private final PaddedLong occupied = new PaddedLong();

  private final SpinBudget budget;
  private final LongSupplier progress;

  // Guarded by occupied.
  private long barredUntil = System.nanoTime();
  private long barNanos;

  private Spinner(long worthNanos, LongSupplier progress) {
    this.budget = new SpinBudget(worthNanos);
    this.progress = progress;
  }

  /**
   * For workers that wait for a task. A slice in which {@code submitted} rose quickly went to the
   * pool's own users, and is no loss.
   */
  public static Spinner forWorkers(LongSupplier submitted) {
    return new Spinner(WAKE_NANOS, submitted);
  }

  /**
   * For threads that wait for a worker. Their spin saves two sleeps, as it also keeps that worker's
   * next wait short. Worth only one, it could not outlast the worker's wake-up ({@code
   * round-trip}).
   */
  public static Spinner forCallers() {
    return new Spinner(2 * WAKE_NANOS, () -> 0);
  }

  /** Returns whether {@code ready} came true. If not, the caller should park. */
  public <T> boolean spinUntil(Predicate<T> ready, T subject) {
    if (!budget.allowsSpin() || occupied.get() == 1 || !occupied.compareAndSet(0, 1)) {
      return false;
    }
    try {
      return spin(ready, subject);
    } finally {
      occupied.set(0);
    }
  }

  /**
   * For a consumer that has caught up with its producer, and would take each item's cache line from
   * under it. Gives the producer a head start if waits have been short, and returns whether it did.
   */
  public boolean letProducerAhead() {
    if (!budget.allowsSpin()) {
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
    budget.parked(nanos);
  }

  private <T> boolean spin(Predicate<T> ready, T subject) {
    long start = System.nanoTime();
    boolean yields = start - barredUntil >= 0;
    long progressBefore = progress.getAsLong();
    boolean cameTrue;
    long spun;
    do {
      if (yields) {
        Thread.yield();
      } else {
        Thread.onSpinWait();
      }
      cameTrue = ready.test(subject);
      spun = System.nanoTime() - start;
    } while (!cameTrue && spun < budget.longestSpinNanos());
    budget.spun(spun, cameTrue);
    if (yields
        && spun >= LOST_SLICE_NANOS
        && progress.getAsLong() - progressBefore < spun / SLOWEST_PROGRESS_NANOS) {
      barYielding(start, spun);
    }
    return cameTrue;
  }

  private void barYielding(long lostAt, long lostNanos) {
    boolean again = lostAt - barredUntil < Math.max(barNanos, lostNanos);
    barNanos = again ? Math.min(4 * Math.max(barNanos, lostNanos), LONGEST_BAR_NANOS) : 0;
    barredUntil = lostAt + lostNanos + barNanos;
  }
}
