package dev.bobbin.benchmarks;

import dev.bobbin.benchmarks.Traffic.RunTimes;
import dev.bobbin.benchmarks.Workload.Cost;
import dev.bobbin.benchmarks.Workload.Kind;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** The catalogue: each workload with its size and its target. */
final class Workloads {
  static final double GUARD_TARGET = 0.9;

  /** Short enough for several rounds in a trial, and for the fastest rate to fit in a queue. */
  private static final double STEADY_ROUND_SECONDS = 0.2;

  private Workloads() {}

  /** Returns every workload, with threads in proportion to {@code cores}. */
  static List<Workload> all(int cores, double scale) {
    int many = batchOf(10_000 * scale);
    return Stream.of(
            plain(cores, many).stream(),
            steady(cores, scale),
            controlled(cores, many),
            stealing(cores, many),
            served(cores),
            clustered(cores, many),
            new Ways(cores, scale).all())
        .flatMap(family -> family)
        .toList();
  }

  /** Returns every scenario, with threads in proportion to {@code cores}. */
  static List<Scenario> scenarios(int cores) {
    int threads = 4 * cores;
    Traffic twice = new Traffic(threads, 2, RunTimes.EVEN);
    return List.of(
        traffic("goodput-2x-even", twice::goodput),
        traffic("goodput-2x-long-tailed", new Traffic(threads, 2, RunTimes.LONG_TAILED)::goodput),
        traffic("goodput-10x-even", new Traffic(threads, 10, RunTimes.EVEN)::goodput),
        traffic("goodput-10x-long-tailed", new Traffic(threads, 10, RunTimes.LONG_TAILED)::goodput),
        traffic("quiet-group", twice::quietWait),
        traffic("tenants", twice::tenants),
        backlog("1", threads, 1),
        backlog("1k", threads, 1_000),
        backlog("100k", threads, 100_000));
  }

  private static Scenario traffic(String name, Scenario.Script script) {
    return new Scenario("overload-" + name, List.of(Contender.BOBBIN, Contender.JDK), script);
  }

  private static Scenario backlog(String name, int threads, int perSecond) {
    return new Scenario(
        "overload-rate-" + name,
        List.of(Contender.BOBBIN),
        new RateBacklog(threads, perSecond, Duration.ofSeconds(1)));
  }

  /** Finds a subject again in the JVM of a trial, which is told only its name. */
  static <T extends Workload.Subject> T subjectOf(String name, Class<T> type) {
    for (Workload workload : all(1, 1)) {
      Workload.Subject subject = workload.subject();
      if (subject != null && subject.name().equals(name)) {
        return type.cast(subject);
      }
    }
    throw new IllegalArgumentException("No subject is named " + name);
  }

  private static List<Workload> plain(int cores, int many) {
    int some = Math.max(1, many / 10);
    int share = Math.min(many, Contender.CAPACITY / (2 * cores));
    Kind bound = Kind.THREAD_BOUND_GUARD;
    return List.of(
        lead("flood", "flood", 1, cores, many, 3),
        lead("flood-wide", "flood", 1, 32 * cores, many, 2.5),
        lead("flood-submitters", "flood", 2 * cores, 4 * cores, share, 2),
        lead("small-work", "smallWork", 1, 4 * cores, many, 1.5),
        lead("futures", "futures", 1, 4 * cores, some, 3),
        lead("round-trip", "roundTrip", 1, 4 * cores, 1, 5),
        lead("chains", "chains", 1, 4 * cores, many, 1),
        lead("chains-looping", "loops", 1, 4 * cores, many, 1),
        guard("crowded", Kind.GUARD, "crowded", Cost.TIME_PER_TASK, 4 * cores, 1),
        guard("mixed", bound, "mixed", Cost.TIME_PER_TASK, 32 * cores, many),
        guard("blocking", bound, "blocking", Cost.TIME_PER_TASK, 100 * cores, many),
        guard("ramp-up", bound, "rampUp", Cost.TIME_PER_ROUND, 32 * cores, 32 * cores),
        guard("sparse-cpu", Kind.GUARD, "sparse", Cost.CPU_PER_TASK, 4 * cores, 100),
        guard("sparse-wait", Kind.GUARD, "sparse", Cost.WAIT_PER_TASK, 4 * cores, 100),
        timer("timer-timeouts", "timeouts", 1, cores, some, 1.5),
        timer("timer-timeouts-deep", "timeouts", 1, cores, 100 * many, 2),
        timer("timer-submitters", "timeouts", 2 * cores, cores, some, 2),
        timer("timer-fire", "fire", 1, cores, 30 * many, 1),
        timer("timer-periodic", "periodic", 1, cores, 10 * many * TimerBenchmarks.RUNS_EACH, 1),
        timer("timer-task-delay", "fireWithOptions", 1, cores, 30 * many, 1),
        timer(
            "timer-task-repeat",
            "periodicWithOptions",
            1,
            cores,
            10 * many * TimerBenchmarks.RUNS_EACH,
            1),
        new Workload(
            "timer-lateness",
            Kind.TIMER,
            "lateness",
            Cost.WAIT_PER_TASK,
            1,
            cores,
            51,
            GUARD_TARGET,
            null));
  }

  static Stream<Workload> steady(int cores, double scale) {
    return Stream.of(
            rates(Arrivals.Pattern.RANDOM, 1_000, 5_000, 20_000, 50_000, 100_000, 200_000),
            rates(Arrivals.Pattern.REGULAR, 5_000, 50_000, 100_000, 200_000),
            rates(Arrivals.Pattern.BURSTS, 5_000, 100_000))
        .flatMap(family -> family)
        .map(rate -> atRate(rate, 4 * cores, scale));
  }

  private static Stream<SteadyRate> rates(Arrivals.Pattern pattern, int... perSecond) {
    return Arrays.stream(perSecond).mapToObj(each -> new SteadyRate(pattern, each));
  }

  private static Workload atRate(SteadyRate rate, int threads, double scale) {
    int batch = batchOf(rate.perSecond() * STEADY_ROUND_SECONDS * scale);
    return new Workload(
        rate.name(),
        Kind.STEADY,
        "steady",
        Cost.CPU_PER_TASK,
        1,
        threads,
        batch,
        GUARD_TARGET,
        rate);
  }

  private static int batchOf(double tasks) {
    return (int) Math.clamp(tasks, 1, Contender.CAPACITY);
  }

  private static Stream<Workload> controlled(int cores, int many) {
    return Arrays.stream(Feature.values())
        .flatMap(feature ->
            Stream.of(
                control(feature, "small", cores, small(many)),
                control(feature, "large", cores, large(many))));
  }

  private static int small(int many) {
    return batchOf(many / 100.0);
  }

  private static int large(int many) {
    return batchOf(5 * many);
  }

  private static Workload control(Feature feature, String size, int cores, int tasks) {
    String name = feature.label() + "-" + size;
    boolean nested = feature == Feature.NESTED;
    // ForkJoinPool is made for one thread to a core.
    int threads = nested ? cores : 4 * cores;
    int batch = nested ? Fibonacci.tasksWithin(tasks) : tasks;
    return new Workload(
        name,
        Kind.CONTROL,
        "round",
        Cost.TIME_PER_TASK,
        1,
        threads,
        batch,
        feature.target(),
        feature);
  }

  /** The chains and the recursion have the threads and sizes of their rows on a shared queue. */
  private static Stream<Workload> stealing(int cores, int many) {
    int small = Fibonacci.tasksWithin(small(many));
    int large = Fibonacci.tasksWithin(large(many));
    return Stream.of(
        stealingOne("chains", StealingRounds::chains, 4 * cores, many, 1.2),
        stealingOne("chains-looping", StealingRounds::loopingChains, 4 * cores, many, 1.2),
        stealingOne("recursion-small", StealingRounds::recursion, cores, small, 0.5),
        stealingOne("recursion-large", StealingRounds::recursion, cores, large, 0.5),
        stealingOne("sort", StealingRounds::sort, cores, 100 * many, GUARD_TARGET),
        stealingOne("tree-walk", StealingRounds::treeWalk, cores, batchOf(2 * many), GUARD_TARGET));
  }

  private static Workload stealingOne(
      String name, Round.Opener opener, int threads, int batch, double target) {
    Way way = new Way("stealing-" + name, Set.of(Contender.FORK_JOIN), opener);
    return new Workload(
        way.name(), Kind.STEALING, "round", Cost.TIME_PER_TASK, 1, threads, batch, target, way);
  }

  private static Stream<Workload> served(int cores) {
    return Arrays.stream(Server.values())
        .flatMap(server ->
            Stream.of(
                server(server, "trivial", 4 * cores, cores),
                server(server, "blocking", 32 * cores, cores)));
  }

  /** Has fewer clients than threads, so that it is fair to gRPC's executor, which has no limit. */
  private static Workload server(Server server, String handler, int clients, int cores) {
    String name = "server-" + server.name().toLowerCase(Locale.ROOT) + "-" + handler;
    return new Workload(
        name,
        Kind.SERVER,
        handler,
        Cost.TIME_PER_TASK,
        clients,
        100 * cores,
        1,
        GUARD_TARGET,
        server);
  }

  static Stream<Workload> clustered(int cores, int many) {
    int window = Math.max(1, many / 20);
    return Stream.of(
        cluster("cluster-batch", true, cores, window, 2),
        cluster("cluster-one-by-one", false, cores, window, 2),
        cluster("cluster-round-trip", false, cores, 1, GUARD_TARGET));
  }

  private static Workload cluster(
      String name, boolean together, int cores, int batch, double target) {
    Way way =
        new Way(
            name, Set.of(Contender.REDISSON), new ClusterRounds(together), /* warmUpSeconds= */ 16);
    return new Workload(
        name, Kind.CLUSTER, "round", Cost.TIME_PER_TASK, 1, 8 * cores, batch, target, way);
  }

  private static Workload lead(
      String name, String method, int submitters, int threads, int batch, double target) {
    return new Workload(
        name, Kind.LEAD, method, Cost.TIME_PER_TASK, submitters, threads, batch, target, null);
  }

  private static Workload timer(
      String name, String method, int submitters, int threads, int batch, double target) {
    return new Workload(
        name, Kind.TIMER, method, Cost.TIME_PER_TASK, submitters, threads, batch, target, null);
  }

  private static Workload guard(
      String name, Kind kind, String method, Cost cost, int threads, int batch) {
    return new Workload(name, kind, method, cost, 1, threads, batch, GUARD_TARGET, null);
  }
}
