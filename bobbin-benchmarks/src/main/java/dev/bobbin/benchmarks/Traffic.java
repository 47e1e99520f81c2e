package dev.bobbin.benchmarks;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.bobbin.ThreadPool;
import dev.bobbin.ThreadPoolBuilder;
import dev.bobbin.benchmarks.Scenario.Figure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/**
 * More requests than a pool can serve, which arrive at random and sleep for 10 ms on average. As in
 * an {@link OpenLoop}, a wait counts from when the request was due. The peer is the JDK's fixed
 * pool, which queues them all, so its figures get worse the longer a run lasts.
 *
 * @param load the busy tenant's requests, as a multiple of the pool's capacity
 */
record Traffic(int threads, int load, RunTimes runTimes) {
  private static final long MEAN_RUN_NANOS = MILLISECONDS.toNanos(10);
  private static final Duration MAX_QUEUE_WAIT = Duration.ofMillis(100);

  /** A reply is useful if it takes no longer than this plus its run time. */
  private static final long USEFUL_WAIT_NANOS = 2 * MAX_QUEUE_WAIT.toNanos();

  private static final double QUIET_LOAD = 0.1;
  private static final String BUSY = "Busy";
  private static final String QUIET = "Quiet";

  /** How run times are spread about their mean. */
  enum RunTimes {
    EVEN(0),
    /** Log-normal: the median is a third of the mean, and the p99 is over ten times the mean. */
    LONG_TAILED(1.5);

    private final double sigma;

    RunTimes(double sigma) {
      this.sigma = sigma;
    }

    long nextNanos(Random random) {
      return (long) (MEAN_RUN_NANOS * Math.exp(random.nextGaussian(-sigma * sigma / 2, sigma)));
    }
  }

  /** With maxQueueWait and one tenant: the share of the threads' time that is of use. */
  List<Figure> goodput(Contender contender, Duration length) throws InterruptedException {
    ExecutorService pool = open(contender, Contender.bobbin(threads).maxQueueWait(MAX_QUEUE_WAIT));
    List<Request> requests = offer(pool, length, /* quietLoad= */ 0);
    long usefulNanos =
        requests.stream()
            .filter(Request::isUseful)
            .mapToLong(each -> Math.max(0, Math.min(each.end, length.toNanos()) - each.start))
            .sum();
    double percent = 100.0 * usefulNanos / threads / length.toNanos();
    return List.of(new Figure("Capacity spent on useful replies, %", percent).atLeast(90));
  }

  /** With groups alone, so that the busy tenant's backlog grows all the time. */
  List<Figure> quietWait(Contender contender, Duration length) throws InterruptedException {
    List<Request> requests = offer(open(contender, Contender.bobbin(threads)), length, QUIET_LOAD);
    double wait = p99(from(QUIET, requests), each -> each.start - each.due);
    return List.of(
        new Figure("Quiet group's p99 wait, in run times", wait / MEAN_RUN_NANOS).atMost(2));
  }

  /** With groups and maxQueueWait, as in {@code ./demo overload}. */
  List<Figure> tenants(Contender contender, Duration length) throws InterruptedException {
    ExecutorService pool = open(contender, Contender.bobbin(threads).maxQueueWait(MAX_QUEUE_WAIT));
    List<Request> requests = offer(pool, length, QUIET_LOAD);
    List<Figure> figures = new ArrayList<>();
    for (String tenant : List.of(BUSY, QUIET)) {
      double useful = (double) from(tenant, requests).filter(Request::isUseful).count();
      double percent = 100 * useful / (double) from(tenant, requests).count();
      double reply = p99(from(tenant, requests), each -> each.end - each.due);
      figures.add(new Figure(tenant + " tenant's useful replies, %", percent));
      figures.add(new Figure(tenant + " tenant's p99 reply, ms", reply / 1e6));
    }
    return figures;
  }

  private ExecutorService open(Contender contender, ThreadPoolBuilder bobbin) {
    return contender == Contender.BOBBIN ? bobbin.build() : Executors.newFixedThreadPool(threads);
  }

  /** Ends the pool. With no quiet tenant, the requests have no group. */
  private List<Request> offer(ExecutorService pool, Duration length, double quietLoad)
      throws InterruptedException {
    double total = load + quietLoad;
    Arrivals arrivals = new Arrivals(Arrivals.Pattern.RANDOM, MEAN_RUN_NANOS / total / threads);
    Random random = new Random(2);
    List<Request> requests = new ArrayList<>();
    long origin = System.nanoTime();
    try (pool) {
      for (long due = 0; due < length.toNanos(); due = arrivals.awaitNext(origin + due) - origin) {
        String tenant = random.nextDouble(total) < quietLoad ? QUIET : BUSY;
        Request request = new Request(tenant, origin, due, runTimes.nextNanos(random));
        requests.add(request);
        request.submitTo(
            quietLoad > 0 && pool instanceof ThreadPool own ? own.executorForGroup(tenant) : pool);
      }
      pool.shutdown();
      if (!pool.awaitTermination(USEFUL_WAIT_NANOS, NANOSECONDS)) {
        pool.shutdownNow();
      }
    }
    long stopped = System.nanoTime() - origin;
    requests.forEach(each -> each.giveUpAt(stopped));
    return requests;
  }

  private static Stream<Request> from(String tenant, List<Request> requests) {
    return requests.stream().filter(each -> each.tenant.equals(tenant));
  }

  /** Of the requests that were accepted. */
  private static double p99(Stream<Request> requests, ToLongFunction<Request> nanos) {
    Histogram histogram = new Histogram(3);
    requests.filter(each -> !each.refused).mapToLong(nanos).forEach(histogram::recordValue);
    return (double) histogram.getValueAtPercentile(Percentile.P99.percent);
  }

  /** Its times are in nanoseconds from the origin, and are read once the pool has ended. */
  private static final class Request implements Runnable {
    private final String tenant;
    private final long origin;
    private final long due;
    private final long runNanos;
    private boolean refused;
    private boolean ran;
    private long start;
    private long end;

    Request(String tenant, long origin, long due, long runNanos) {
      this.tenant = tenant;
      this.origin = origin;
      this.due = due;
      this.runNanos = runNanos;
    }

    void submitTo(Executor executor) {
      try {
        executor.execute(this);
      } catch (RejectedExecutionException full) {
        refused = true;
      }
    }

    @Override
    public void run() {
      start = System.nanoTime() - origin;
      PoolBenchmarks.sleepNanos(runNanos);
      end = System.nanoTime() - origin;
      ran = true;
    }

    /** One that never started has waited at least this long, which a p99 must not hide. */
    void giveUpAt(long time) {
      if (!ran) {
        start = time;
        end = time;
      }
    }

    boolean isUseful() {
      return ran && start - due <= USEFUL_WAIT_NANOS;
    }
  }
}
