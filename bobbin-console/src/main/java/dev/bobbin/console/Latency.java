package dev.bobbin.console;

import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;

/** Percentiles of one kind of duration, over the last ten turns. Recording never waits. */
final class Latency {
  private static final int TURNS = 10;
  private static final long LONGEST_NANOS = TimeUnit.DAYS.toNanos(1);

  /** Figures are then up to a sixteenth too high, and a histogram takes 6 KB and not 40. */
  private static final int SIGNIFICANT_DIGITS = 1;

  /** Threads that share a recorder share its cache lines. A power of two, from 2 to 16. */
  private static final int STRIPES =
      Integer.highestOneBit(Math.min(16, 2 * Runtime.getRuntime().availableProcessors()));

  /** In nanoseconds. */
  record Percentiles(long count, long p50, long p90, long p99, long max) {}

  private final Recorder[] stripes =
      Stream.generate(() -> new Recorder(LONGEST_NANOS, SIGNIFICANT_DIGITS))
          .limit(STRIPES)
          .toArray(Recorder[]::new);

  private final Histogram[] turns =
      Stream.generate(Latency::newHistogram).limit(TURNS).toArray(Histogram[]::new);

  // Owned by the thread that calls turn().
  private final Histogram[] spares = new Histogram[STRIPES];
  private int oldest;

  private volatile Percentiles percentiles = new Percentiles(0, 0, 0, 0, 0);

  private static Histogram newHistogram() {
    return new Histogram(LONGEST_NANOS, SIGNIFICANT_DIGITS);
  }

  void record(long nanos) {
    int stripe = (int) Thread.currentThread().threadId() & (STRIPES - 1);
    stripes[stripe].recordValue(Math.clamp(nanos, 0, LONGEST_NANOS));
  }

  /** Takes in what was recorded since the last turn, and forgets the oldest turn. */
  void turn() {
    Histogram newest = turns[oldest];
    oldest = (oldest + 1) % TURNS;
    newest.reset();
    for (int i = 0; i < STRIPES; i++) {
      spares[i] = stripes[i].getIntervalHistogram(spares[i]);
      newest.add(spares[i]);
    }
    Histogram all = newHistogram();
    for (Histogram turn : turns) {
      all.add(turn);
    }
    percentiles =
        new Percentiles(
            all.getTotalCount(),
            all.getValueAtPercentile(50),
            all.getValueAtPercentile(90),
            all.getValueAtPercentile(99),
            all.getMaxValue());
  }

  Percentiles percentiles() {
    return percentiles;
  }
}
