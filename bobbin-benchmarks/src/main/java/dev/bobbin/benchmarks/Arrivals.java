package dev.bobbin.benchmarks;

import java.util.Random;

/** When tasks are due. The times are seeded, so that every pool meets the same ones. */
final class Arrivals {
  static final int MEAN_BURST = 10;

  /** How the tasks are spread over time. All have the same mean rate. */
  enum Pattern {
    /** A Poisson process. */
    RANDOM,
    REGULAR,
    /**
     * A Poisson process of bursts, whose sizes are geometric with a mean of {@link #MEAN_BURST}.
     */
    BURSTS
  }

  private final Random random = new Random(1);
  private final Pattern pattern;
  private final double meanGapNanos;

  Arrivals(Pattern pattern, double meanGapNanos) {
    this.pattern = pattern;
    this.meanGapNanos = meanGapNanos;
  }

  /** Busy-waits for the arrival after the one that was due then, and returns when it was due. */
  long awaitNext(long previous) {
    long due = previous + nextGapNanos();
    spinUntil(due);
    return due;
  }

  long nextGapNanos() {
    double meanGaps =
        switch (pattern) {
          case RANDOM -> random.nextExponential();
          case REGULAR -> 1;
          case BURSTS ->
              random.nextInt(MEAN_BURST) == 0 ? MEAN_BURST * random.nextExponential() : 0;
        };
    return (long) (meanGapNanos * meanGaps);
  }

  static void spinUntil(long time) {
    while (System.nanoTime() - time < 0) {
      Thread.onSpinWait();
    }
  }
}
