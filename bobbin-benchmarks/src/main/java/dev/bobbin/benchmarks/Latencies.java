package dev.bobbin.benchmarks;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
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

  /** Returns the percentiles of what was recorded since the last call, or none if nothing was. */
  static Map<Percentile, Double> take() {
    Histogram recorded = RECORDER.getIntervalHistogram();
    Map<Percentile, Double> points = new EnumMap<>(Percentile.class);
    if (recorded.getTotalCount() > 0) {
      for (Percentile each : Percentile.values()) {
        points.put(each, (double) recorded.getValueAtPercentile(each.percent));
      }
    }
    return points;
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
    return take().entrySet().stream()
        .map(each ->
            new ScalarResult(each.getKey().name(), each.getValue(), "ns", AggregationPolicy.AVG))
        .toList();
  }
}
