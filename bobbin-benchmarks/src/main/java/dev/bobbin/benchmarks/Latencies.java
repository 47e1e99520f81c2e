package dev.bobbin.benchmarks;

import java.util.Arrays;
import java.util.List;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.ScalarResult;

/** Carries each {@link Percentile} of what an iteration recorded out of the forked JVM. */
public final class Latencies implements InternalProfiler {
  private static final int SIGNIFICANT_DIGITS = 3;

  /** Static, as JMH makes the profiler and gives a benchmark no way to reach it. */
  private static final Recorder RECORDER = new Recorder(SIGNIFICANT_DIGITS);

  /** May be called from any thread. */
  static void record(long nanos) {
    RECORDER.recordValue(nanos);
  }

  @Override
  public String getDescription() {
    return "Percentiles of the latencies that a benchmark records";
  }

  @Override
  public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
    RECORDER.reset();
  }

  @Override
  public List<ScalarResult> afterIteration(
      BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
    Histogram recorded = RECORDER.getIntervalHistogram();
    if (recorded.getTotalCount() == 0) {
      return List.of();
    }
    return Arrays.stream(Percentile.values())
        .map(
            each ->
                new ScalarResult(
                    each.name(),
                    (double) recorded.getValueAtPercentile(each.percent),
                    "ns",
                    AggregationPolicy.AVG))
        .toList();
  }
}
