package dev.bobbin.benchmarks;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.bobbin.cluster.LocalServer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.ByteArrayInputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks the harness and its arithmetic. Nothing here is timed. */
class BenchTest {
  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {
        "JDK_SCHEDULED",
        "NETTY",
        "JDK_PRIORITY",
        "JDK_COMPLETION",
        "JDK_INVOKE_ALL",
        "GRPC",
        "REDISSON",
        "RESILIENCE4J",
        "JDK",
        "SPRING"
      })
  void everyContenderRunsTasks(Contender contender) throws Exception {
    PoolBenchmarks benchmarks = new PoolBenchmarks();
    benchmarks.contender = contender;
    benchmarks.threads = 2;
    benchmarks.batch = 50;
    benchmarks.open();
    try {
      benchmarks.flood();
      assertThat(benchmarks.futures()).isEqualTo(50);
    } finally {
      benchmarks.close();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BOBBIN", "JDK_SCHEDULED", "FORK_JOIN", "JBOSS", "NETTY"})
  void everyContenderFiresTimers(Contender contender) throws Exception {
    TimerService timers = TimerService.open(contender, 2);
    CountDownLatch runs = new CountDownLatch(3);
    try {
      timers.cancel(timers.schedule(() -> {}, HOURS.toNanos(1)));
      timers.schedule(runs::countDown, 1);
      timers.repeat(runs::countDown, 1_000_000);
      assertThat(runs.await(30, SECONDS)).isTrue();
    } finally {
      timers.close();
    }
  }

  @ParameterizedTest
  @MethodSource("roundEntries")
  @Timeout(120)
  void everyRoundGetsAResultFromEachTask(Workload workload, Contender contender) throws Exception {
    assumeTrue(
        workload.kind() != Workload.Kind.CLUSTER || LocalServer.missing().isEmpty(),
        "needs redis-server");
    RoundBenchmarks benchmarks = new RoundBenchmarks();
    benchmarks.subject = workload.subject().name();
    benchmarks.contender = contender;
    benchmarks.threads = workload.threads();
    benchmarks.batch = workload.batch();
    benchmarks.open();
    try {
      assertThat(benchmarks.round()).isEqualTo(workload.batch());
    } finally {
      benchmarks.close();
    }
  }

  /** At this scale a small batch fits in the window of a map, and a large one does not. */
  static Stream<Arguments> roundEntries() {
    Set<Workload.Kind> kinds = Set.of(Workload.Kind.CONTROL, Workload.Kind.STEALING);
    Stream<Workload> features =
        Workloads.all(2, 0.1).stream().filter(each -> kinds.contains(each.kind()));
    return entries(
        Stream.of(features, new Ways(2, 0.01).all(), Workloads.clustered(2, 100))
            .flatMap(family -> family));
  }

  private static Stream<Arguments> entries(Stream<Workload> workloads) {
    return workloads.flatMap(workload ->
        workload.contenders().stream()
            .map(each -> Arguments.argumentSet(workload.name() + " on " + each, workload, each)));
  }

  @ParameterizedTest
  @MethodSource("steadyEntries")
  @Timeout(120)
  void everySteadyRoundRunsItsTasksAndReportsACost(Workload workload, Contender contender)
      throws Exception {
    SteadyBenchmarks benchmarks = new SteadyBenchmarks();
    benchmarks.subject = workload.subject().name();
    benchmarks.contender = contender;
    benchmarks.threads = workload.threads();
    benchmarks.batch = workload.batch();
    PoolBenchmarks.RoundTotals totals = new PoolBenchmarks.RoundTotals();
    benchmarks.open();
    try {
      benchmarks.steady(totals, new SteadyBenchmarks.SteadyRehearsal());
      assertThat(totals.rounds).isOne();
      // Not always positive here, where an earlier test's threads may end during the round.
      assertThat(totals.cpuNanos).isFinite().isNotZero();
    } finally {
      benchmarks.close();
    }
  }

  static Stream<Arguments> steadyEntries() {
    return entries(Workloads.steady(2, 0.01));
  }

  @ParameterizedTest
  @CsvSource({
    "steady-random-1k, 1000, 1, 1",
    "steady-regular-200k, 200000, 1, 0",
    "steady-bursts-5k, 5000, 10, 4.36"
  })
  void arrivalsHaveTheRateAndPatternThatTheirRowNames(
      String row, double perSecond, double burst, double deviationOverMean) {
    SteadyRate rate = Workloads.subjectOf(row, SteadyRate.class);
    Arrivals arrivals = new Arrivals(rate.pattern(), rate.meanGapNanos());
    long[] gaps = LongStream.generate(arrivals::nextGapNanos).limit(100_000).toArray();
    double mean = Arrays.stream(gaps).average().orElseThrow();
    double variance =
        Arrays.stream(gaps).mapToDouble(gap -> Math.pow(gap - mean, 2)).average().orElseThrow();
    double bursts = (double) Arrays.stream(gaps).filter(gap -> gap > 0).count();

    assertThat(1e9 / mean).isCloseTo(perSecond, withinPercentage(5));
    assertThat(gaps.length / bursts).isCloseTo(burst, withinPercentage(5));
    assertThat(Math.sqrt(variance) / mean).isCloseTo(deviationOverMean, withinPercentage(5));
  }

  @ParameterizedTest
  @EnumSource(names = {"BOBBIN", "JDK_ARRAY", "JDK_LINKED"})
  void metricsRoundTimesEachTasksWaitAndRun(Contender contender) throws Exception {
    assertThat(workload("metrics-small").contenders()).contains(contender);
    MeterRegistry registry = new SimpleMeterRegistry();
    Round round = new TaskRounds(contender, 2, 50).metrics(registry);
    try {
      round.body().call();
      await().atMost(1, MINUTES).until(() -> registry.get("executor").timer().count() == 50);
      assertThat(registry.get("executor.idle").timer().count()).isEqualTo(50);
    } finally {
      round.closer().close();
    }
  }

  @ParameterizedTest
  @CsvSource({"BOBBIN, dev.bobbin.internal", "SPRING, java.util.concurrent.ThreadPoolExecutor"})
  void asyncMethodRunsOnTheContendersPool(Contender contender, String worker) throws Exception {
    assertThat(workload("spring-async-small").contenders()).contains(contender);
    Supplier<Integer> oneIfOnThatWorker =
        () -> Arrays.toString(new Throwable().getStackTrace()).contains(worker) ? 1 : 0;
    Round round = new SpringRounds(contender, 2, 5).async(oneIfOnThatWorker);
    try {
      assertThat(round.body().call()).isEqualTo(5);
    } finally {
      round.closer().close();
    }
  }

  @Test
  void stealingRoundWithAWrongResultFails() throws Exception {
    Round round = StealingRounds.checked(Contender.FORK_JOIN.service(1), 5, () -> 4);
    try {
      assertThatIllegalStateException()
          .isThrownBy(round.body()::call)
          .withMessageContaining("4 instead of 5");
    } finally {
      round.closer().close();
    }
  }

  @Test
  void taskControlHasATableOfItsOwnContenders() {
    Standing keys = new Standing(workload("control-keys-few-small"));
    keys.add(Contender.THREADLY, new Trial(1, 0));
    assertThat(Tables.costs(List.of(standing("flood"), keys)).lines())
        .filteredOn(line -> line.contains("Workload"))
        .satisfiesExactly(
            pools -> assertThat(pools).contains("Jetty").doesNotContain("Threadly"),
            control -> assertThat(control).contains("Threadly").doesNotContain("Jetty"));
  }

  @Test
  void openLoopIsRankedByItsP99AndShownInMicroseconds() {
    Standing standing = new Standing(workload("latency-sleep-90"));
    standing.add(Contender.BOBBIN, waits(1_000, 20_000, 90_000));
    for (double p99 : List.of(5_000.0, 10_000.0, 30_000.0, 900_000.0)) {
      standing.add(Contender.BOBBIN, waits(1_000, p99, 90_000));
    }
    standing.add(Contender.JBOSS, waits(500, 80_000, 85_000));
    standing.add(Contender.FORK_JOIN, waits(3_000, 40_000, 99_000));
    assertThat(Tables.latencies(List.of(standing)))
        .containsPattern("Bobbin \\| +1\\.0 \\| +20\\.0 \\| +90\\.0 \\| +10\\.0 to 30\\.0")
        .containsPattern("ForkJoinPool \\| +3\\.0 \\| +40\\.0 \\| +99\\.0")
        .doesNotContain("jboss");
  }

  @Test
  void turnsGiveEachContenderItsWaits() throws Exception {
    Workload small =
        new Ways(2, 0.01)
            .all()
            .filter(each -> each.name().endsWith("disturbed"))
            .findAny()
            .orElseThrow();
    Standing standing = new Standing(small);

    Turns.take(standing, small.contenders(), 2);

    assertThat(small.contenders())
        .hasSize(4)
        .allSatisfy(each ->
            assertThat(standing.nanos(each))
                .isPositive()
                .isEqualTo(standing.nanos(each, Percentile.P99)));
  }

  private static Trial waits(double p50, double p99, double p999) {
    return new Trial(
        p99, 0, Map.of(Percentile.P50, p50, Percentile.P99, p99, Percentile.P99_9, p999));
  }

  @Test
  void ratioIsTheBestPeersMedianOverBobbins() {
    Standing standing = standing("flood");
    assertThat(standing.bestPeer()).contains(Contender.VIRTUAL);
    assertThat(Tables.summary(List.of(standing))).containsPattern("2\\.00x \\| +3\\.0x \\| +NO");
  }

  @Test
  void virtualThreadsAreNoPeerWhereThreadsAreTheLimit() {
    assertThat(standing("blocking").ratio()).isEqualTo(5);
  }

  @Test
  void chartIsWellFormedAndShowsTheRatio() throws Exception {
    byte[] svg = Chart.draw(List.of(standing("flood")), "here").getBytes(StandardCharsets.UTF_8);
    var document =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(new ByteArrayInputStream(svg));
    assertThat(document.getDocumentElement().getTextContent()).contains("2.00x virtual threads");
  }

  @Test
  void filterThatMatchesNothingListsTheWorkloads() {
    StringWriter errors = new StringWriter();
    assertThat(Bench.command().setErr(new PrintWriter(errors)).execute("fluud")).isEqualTo(2);
    assertThat(errors.toString()).contains("No workload matches [fluud]", "round-trip");
  }

  static Workload workload(String name) {
    return Workloads.all(2, 1).stream()
        .filter(each -> each.name().equals(name))
        .findAny()
        .orElseThrow();
  }

  private static Standing standing(String name) {
    Standing standing = new Standing(workload(name));
    List.of(1, 10, 900).forEach(nanos -> standing.add(Contender.BOBBIN, new Trial(nanos, 0)));
    standing.add(Contender.DROP_IN_ARRAY, new Trial(1, 0));
    standing.add(Contender.VIRTUAL, new Trial(20, 0));
    standing.add(Contender.JETTY, new Trial(50, 0));
    return standing;
  }
}
