package dev.bobbin.benchmarks;

import static dev.bobbin.benchmarks.Contender.FORK_JOIN;
import static dev.bobbin.benchmarks.Contender.JBOSS;
import static dev.bobbin.benchmarks.Contender.JDK;
import static dev.bobbin.benchmarks.Contender.JDK_ARRAY;
import static dev.bobbin.benchmarks.Contender.JDK_LINKED;
import static dev.bobbin.benchmarks.Contender.JDK_SCHEDULED;
import static dev.bobbin.benchmarks.Contender.JDK_TRANSFER;
import static dev.bobbin.benchmarks.Contender.NETTY;
import static dev.bobbin.benchmarks.Contender.THREADLY;

import dev.bobbin.Overflow;
import dev.bobbin.Pools;
import dev.bobbin.benchmarks.Workload.Cost;
import dev.bobbin.benchmarks.Workload.Kind;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor.AbortPolicy;
import java.util.concurrent.ThreadPoolExecutor.CallerRunsPolicy;
import java.util.concurrent.ThreadPoolExecutor.DiscardOldestPolicy;
import java.util.concurrent.ThreadPoolExecutor.DiscardPolicy;
import java.util.stream.Stream;

/** The wide catalogue: each way into a pool, at sizes that no constant was chosen for. */
final class Ways {
  /** Those that are the best peer in some workload of plain tasks. */
  private static final Set<Contender> CLOSEST = Set.of(JDK_ARRAY, FORK_JOIN, THREADLY);

  private static final Set<Contender> SERVICES = Set.of(JDK_ARRAY, FORK_JOIN);
  private static final Set<Contender> JDK_POOLS = Set.of(JDK_ARRAY, JDK_LINKED);
  private static final Set<Contender> QUICK_TO_WAKE = Set.of(JDK_TRANSFER, FORK_JOIN, JBOSS);

  private final int cores;
  private final int threads;
  private final double scale;

  Ways(int cores, double scale) {
    this.cores = cores;
    this.threads = 3 * cores;
    this.scale = scale;
  }

  Stream<Workload> all() {
    return Stream.of(calls(), shapes(), full(), queues(), factories(), huge(), openLoops())
        .flatMap(family -> family);
  }

  private Stream<Workload> calls() {
    return Stream.of(
        way("execute-small", 37, CLOSEST, CallRounds::execute),
        way("execute-large", 70_000, CLOSEST, CallRounds::execute),
        way("submit-small", 7, CLOSEST, CallRounds::submit),
        way("submit-large", 70_000, CLOSEST, CallRounds::submit),
        way("invoke-all-small", 10, SERVICES, CallRounds::invokeAll),
        way("invoke-all-large", 30_000, SERVICES, CallRounds::invokeAll),
        way("invoke-any-small", 3, SERVICES, CallRounds::invokeAny),
        way("invoke-any-large", 1_000, SERVICES, CallRounds::invokeAny),
        way("supply-async", 3_000, CLOSEST, CallRounds::supplyAsync),
        way("fan-out", 20_000, CLOSEST, CallRounds::fanOut),
        way("cancel-deep", 50_000, SERVICES, BacklogRounds::cancel),
        way("remove-deep", 5_000, JDK_POOLS, BacklogRounds::remove),
        way("stats", 20_000, JDK_POOLS, CallRounds::stats),
        lifetime());
  }

  private Workload lifetime() {
    Set<Contender> peers = Set.of(JDK_LINKED, FORK_JOIN);
    Way way = new Way("way-lifetime", peers, CallRounds::lifetime, /* warmUpSeconds= */ 5);
    return row(way, Kind.WAY, 1, threads, 1);
  }

  private Stream<Workload> shapes() {
    int submitters = 16 * cores;
    int share = Math.min(1_500, Contender.CAPACITY / submitters);
    // So many submitters leave the compiler little time on a core.
    Way crowd =
        new Way("way-many-submitters", CLOSEST, CallRounds::execute, /* warmUpSeconds= */ 4);
    return Stream.of(
        shaped("one-thread", 1, 20_000),
        shaped("thousand-threads", 1_000, 20_000),
        row(crowd, Kind.WAY, submitters, threads, share));
  }

  private Stream<Workload> full() {
    Set<Contender> jdk = Set.of(JDK);
    return Stream.of(
        way("abort", 1_000, jdk, FullRounds.stuck(Overflow.abort(), new AbortPolicy())),
        way("discard", 1_000, jdk, FullRounds.stuck(Overflow.discard(), new DiscardPolicy())),
        way(
            "discard-oldest",
            1_000,
            jdk,
            FullRounds.stuck(Overflow.discardOldest(), new DiscardOldestPolicy())),
        way(
            "caller-runs",
            20_000,
            jdk,
            FullRounds.flooded(100, Overflow.callerRuns(), new CallerRunsPolicy())),
        way("block", 20_000, jdk, FullRounds.blocking(100)),
        way("grow", 20_000, jdk, FullRounds::growing),
        way("capacity-0", 2_000, jdk, FullRounds.blocking(0)),
        way("capacity-1", 2_000, jdk, FullRounds.blocking(1)));
  }

  private Stream<Workload> queues() {
    return Stream.of(
        dropIn("queue-linked", DropInRounds.on(LinkedBlockingQueue::new)),
        dropIn("queue-array", DropInRounds.on(() -> new ArrayBlockingQueue<>(Contender.CAPACITY))),
        dropIn("queue-transfer", DropInRounds.on(LinkedTransferQueue::new)),
        dropIn("queue-deque", DropInRounds.on(LinkedBlockingDeque::new)),
        dropIn("queue-priority", DropInRounds.on(PriorityBlockingQueue::new)),
        dropIn("queue-delay", DropInRounds.on(DropInRounds::delayQueue)),
        dropIn("queue-synchronous", DropInRounds::synchronous));
  }

  private Stream<Workload> factories() {
    return Stream.of(
        dropIn(
            "pools-fixed",
            DropInRounds.either(n -> Pools.fixed("bench", n), Executors::newFixedThreadPool)),
        dropIn(
            "pools-cached",
            DropInRounds.either(n -> Pools.cached("bench"), n -> Executors.newCachedThreadPool())),
        dropIn(
            "pools-single",
            DropInRounds.either(
                n -> Pools.single("bench"), n -> Executors.newSingleThreadExecutor())),
        dropIn(
            "pools-scheduled",
            DropInRounds.either(
                n -> Pools.scheduled("bench", n), Executors::newScheduledThreadPool)),
        dropIn(
            "pools-elastic",
            DropInRounds.either(
                n -> Pools.elastic("bench"), n -> Executors.newFixedThreadPool(5))));
  }

  private Stream<Workload> huge() {
    Set<Contender> pools = Set.of(JDK, FORK_JOIN);
    Set<Contender> timers = Set.of(JDK_SCHEDULED, NETTY);
    Set<Contender> keyed = Set.of(THREADLY);
    return Stream.of(
        hugeOne("queued-1m", 1_000_000, pools, BacklogRounds::fillAndDrain),
        hugeOne("queued-10m", 10_000_000, pools, BacklogRounds::fillAndDrain),
        hugeOne("pending-1m", 1_000_000, timers, BacklogRounds::timers),
        hugeOne("pending-10m", 10_000_000, timers, BacklogRounds::timers),
        hugeOne("keys-100k", 100_000, keyed, BacklogRounds::consecutiveKeys),
        hugeOne("keys-1m", 1_000_000, keyed, BacklogRounds::consecutiveKeys),
        hugeOne("keys-random-100k", 100_000, keyed, BacklogRounds::randomKeys),
        hugeOne("keys-random-1m", 1_000_000, keyed, BacklogRounds::randomKeys));
  }

  private Stream<Workload> openLoops() {
    // The arrivals keep one core busy.
    int computing = Math.max(1, cores - 1);
    int sleeping = 16 * cores;
    return Stream.of(
        openLoop("compute-50", computing, OpenLoop.computing(50)),
        openLoop("compute-90", computing, OpenLoop.computing(90)),
        openLoop("sleep-50", sleeping, OpenLoop.sleeping(50)),
        openLoop("sleep-90", sleeping, OpenLoop.sleeping(90)),
        openLoop("sleep-50-disturbed", sleeping, OpenLoop.sleeping(50).disturbed()));
  }

  private Workload way(String name, int batch, Set<Contender> peers, Round.Opener opener) {
    return row(new Way("way-" + name, peers, opener), Kind.WAY, 1, threads, batch);
  }

  private Workload shaped(String name, int size, int batch) {
    Way way = new Way("way-" + name, CLOSEST, CallRounds::execute);
    return row(way, Kind.WAY, 1, size, batch);
  }

  private Workload dropIn(String name, Round.Opener opener) {
    return way(name, 3_000, Set.of(JDK), opener);
  }

  private Workload hugeOne(String name, int batch, Set<Contender> peers, Round.Opener opener) {
    return row(new Way("huge-" + name, peers, opener), Kind.HUGE, 1, cores, batch);
  }

  private Workload openLoop(String name, int size, Round.Opener opener) {
    Way way = new Way("latency-" + name, QUICK_TO_WAKE, opener);
    return row(way, Kind.OPEN_LOOP, 1, size, 2_000);
  }

  private Workload row(Way way, Kind kind, int submitters, int size, int batch) {
    int most = kind == Kind.HUGE ? batch : Contender.CAPACITY / submitters;
    return new Workload(
        way.name(),
        kind,
        "round",
        kind == Kind.OPEN_LOOP ? Cost.P99_WAIT : Cost.TIME_PER_TASK,
        submitters,
        size,
        (int) Math.max(1, Math.min(batch * scale, most)),
        Workloads.GUARD_TARGET,
        way);
  }
}
