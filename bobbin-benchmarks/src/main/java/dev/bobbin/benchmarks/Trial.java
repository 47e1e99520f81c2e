package dev.bobbin.benchmarks;

import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * One contender on one workload, measured in one fresh JVM or in one of its {@link Turns}.
 *
 * @param latencies in nanoseconds, and empty unless the workload gives them to {@link Latencies}
 */
record Trial(double nanos, double bytesPerTask, Map<Percentile, Double> latencies) {
  private static final int WARM_UPS = 2;

  Trial(double nanos, double bytesPerTask) {
    this(nanos, bytesPerTask, Map.of());
  }

  static Trial run(Workload workload, Contender contender, int millis) throws RunnerException {

    ChainedOptionsBuilder options =
        new OptionsBuilder()
            .include(workload.benchmarks().getName() + "." + workload.method() + "$")
            .param("contender", contender.name())
            .param("threads", String.valueOf(workload.threads()))
            .param("batch", String.valueOf(workload.batch()))
            .threads(workload.submitters())
            .mode(Mode.Throughput)
            .timeUnit(TimeUnit.NANOSECONDS)
            .forks(1)
            .jvmArgsAppend(jvmArguments(workload))
            .warmupIterations(WARM_UPS)
            .warmupTime(
                TimeValue.milliseconds(Math.round(millis * workload.warmUpSeconds() / WARM_UPS)))
            .measurementIterations(workload.measuredSeconds())
            .measurementTime(TimeValue.milliseconds(millis))
            .addProfiler(GCProfiler.class)
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT);
    Workload.Subject subject = workload.subject();
    if (subject != null) {
      options.param("subject", subject.name());
    }
    if (subject instanceof Server) {
      options.addProfiler(Latencies.class);
    }
    RunResult result = new Runner(options.build()).runSingle();
    double nanosPerRound = 1 / result.getPrimaryResult().getScore();
    double nanos =
        switch (workload.cost()) {
          case TIME_PER_TASK -> nanosPerRound / workload.batch();
          case TIME_PER_ROUND -> nanosPerRound;
          case CPU_PER_TASK -> score(result, "cpuNanos") / score(result, "rounds");
          case WAIT_PER_TASK -> score(result, "waitNanos") / score(result, "rounds");
          case P99_WAIT -> throw new IllegalArgumentException(workload.name() + " is run in turns");
        };
    return new Trial(
        nanos, score(result, "gc.alloc.rate.norm") / workload.batch(), latencies(result));
  }

  private static Map<Percentile, Double> latencies(RunResult result) {
    Map<Percentile, Double> latencies = new EnumMap<>(Percentile.class);
    for (Percentile percentile : Percentile.values()) {
      latencies.put(percentile, median(result, percentile));
    }
    latencies.values().removeIf(nanos -> nanos.isNaN());
    return latencies;
  }

  /** Over the iterations, as one stall of the machine would set the tail of them all. */
  private static double median(RunResult result, Percentile percentile) {
    var secondary = result.getSecondaryResults().get(percentile.name());
    return secondary == null ? Double.NaN : secondary.getStatistics().getPercentile(50);
  }

  private static String[] jvmArguments(Workload workload) {
    String heap = workload.heap();
    return new String[] {
      "-Xms" + heap,
      "-Xmx" + heap,
      // A heap that is still being touched for the first time taxes whoever allocates.
      "-XX:+AlwaysPreTouch",
      // Or each JVM would print four lines about JMH's use of Unsafe.
      "--sun-misc-unsafe-memory-access=allow",
      // And as many about gRPC's native transport.
      "--enable-native-access=ALL-UNNAMED"
    };
  }

  private static double score(RunResult result, String name) {
    var secondary = result.getSecondaryResults().get(name);
    return secondary == null ? Double.NaN : secondary.getScore();
  }
}
