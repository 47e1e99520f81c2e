package dev.bobbin.benchmarks;

import static dev.bobbin.benchmarks.Contender.BOBBIN;
import static dev.bobbin.benchmarks.Round.ONE;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.bobbin.Priority;
import dev.bobbin.Retry;
import dev.bobbin.TaskContext;
import dev.bobbin.ThreadPool;
import dev.bobbin.micrometer.PoolMetrics;
import io.github.resilience4j.ratelimiter.RateLimiter;
import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.jvm.ExecutorServiceMetrics;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.threadly.concurrent.PriorityScheduler;
import org.threadly.concurrent.TaskPriority;
import org.threadly.concurrent.wrapper.KeyDistributedExecutor;
import org.threadly.concurrent.wrapper.limiter.KeyedExecutorLimiter;

/** The rounds that submit a batch of tasks, each with one option, and then read each future. */
record TaskRounds(Contender contender, int threads, int batch) {
  private static final Duration NEVER_REACHED = Duration.ofMinutes(1);
  private static final int ATTEMPTS = 3;
  private static final int RUNNING_IN_A_GROUP = 2;
  private static final int UNREACHED_PER_SECOND = 1_000_000_000;
  private static final ThreadLocal<Integer> REQUEST = ThreadLocal.withInitial(() -> 0);

  Round keys(int count) throws Exception {
    Contender.Open open = contender.open(threads);
    return round(open, keyed(open, IntStream.range(0, count).boxed().toArray()));
  }

  /** Returns how to submit tasks that take the keys in turn. */
  static IntFunction<Future<Integer>> keyed(Contender.Open open, Object[] keys) {
    if (open.executor() instanceof ThreadPool pool) {
      return i -> pool.task(ONE).key(keys[i % keys.length]).submit();
    }
    KeyDistributedExecutor distributor = new KeyDistributedExecutor(open.executor());
    return i -> distributor.submit(keys[i % keys.length], ONE);
  }

  /** The tasks take the groups in turn. */
  Round groups(int count) throws Exception {
    Object[] groups = IntStream.range(0, count).boxed().toArray();
    if (contender == BOBBIN) {
      ThreadPool pool =
          Contender.bobbin(threads).groupLimits(RUNNING_IN_A_GROUP, Contender.CAPACITY).build();
      return round(Contender.Open.of(pool), i -> pool.task(ONE).group(groups[i % count]).submit());
    }
    Contender.Open open = contender.open(threads);
    KeyedExecutorLimiter limiter = new KeyedExecutorLimiter(open.executor(), RUNNING_IN_A_GROUP);
    return round(open, i -> limiter.submit(groups[i % count], ONE));
  }

  /** Resilience4j's permit is taken on the worker, so that it too limits starts. */
  Round unreachedRate() throws Exception {
    Duration second = Duration.ofSeconds(1);
    if (contender == BOBBIN) {
      ThreadPool pool = Contender.bobbin(threads).rateLimit(UNREACHED_PER_SECOND, second).build();
      return round(Contender.Open.of(pool), i -> pool.submit(ONE));
    }
    RateLimiterConfig config =
        RateLimiterConfig.custom()
            .limitForPeriod(UNREACHED_PER_SECOND)
            .limitRefreshPeriod(second)
            .build();
    Callable<Integer> limited = RateLimiter.decorateCallable(RateLimiter.of("bench", config), ONE);
    Contender.Open open = Contender.JDK_ARRAY.open(threads);
    return round(open, i -> open.submitter().apply(limited));
  }

  /** The tasks take the three priorities in turn. */
  Round priorities() throws Exception {
    Priority[] levels = Priority.values();
    Contender.Open open = contender.open(threads);
    if (open.executor() instanceof ThreadPool pool) {
      return round(open, i -> pool.task(ONE).priority(levels[i % levels.length]).submit());
    }
    if (open.executor() instanceof PriorityScheduler pool) {
      TaskPriority[] own = TaskPriority.values();
      return round(open, i -> pool.submit(ONE, own[i % own.length]));
    }
    AtomicLong arrivals = new AtomicLong();
    return round(
        open,
        i -> {
          Ranked task = new Ranked(i % levels.length, arrivals.getAndIncrement());
          open.executor().execute(task);
          return task;
        });
  }

  /** Every task ends in time, as most do. */
  Round timeouts() throws Exception {
    Contender.Open open = contender.open(threads);
    if (open.executor() instanceof ThreadPool pool) {
      return round(open, i -> pool.task(ONE).timeout(NEVER_REACHED).submit());
    }
    long nanos = NEVER_REACHED.toNanos();
    return round(open, i -> supplyAsync(() -> 1, open.executor()).orTimeout(nanos, NANOSECONDS));
  }

  /** Every task fails once, and is queued again with no back-off. */
  Round retry() throws Exception {
    Contender.Open open = contender.open(threads);
    if (open.executor() instanceof ThreadPool pool) {
      Retry atOnce = Retry.attempts(ATTEMPTS).backOff(Duration.ZERO, Duration.ZERO);
      return round(open, i -> pool.<Integer>task(new FailsOnce()).retry(atOnce).submit());
    }
    return round(open, i -> attempt(new FailsOnce(), ATTEMPTS, open.executor()));
  }

  private static CompletableFuture<Integer> attempt(FailsOnce body, int left, Executor executor) {
    CompletableFuture<Integer> result = supplyAsync(body, executor);
    return left == 1
        ? result
        : result.exceptionallyCompose(failure -> attempt(body, left - 1, executor));
  }

  /** Every task returns a thread-local, which is 1 only if it was carried from the submitter. */
  Round context() throws Exception {
    Callable<Integer> read = REQUEST::get;
    Contender.Open open =
        contender == BOBBIN
            ? Contender.Open.of(Contender.bobbin(threads).context(TaskContext.of(REQUEST)).build())
            : contender.open(threads);
    Round submitting =
        round(open, i -> open.submitter().apply(contender == BOBBIN ? read : carrying(read)));
    return new Round(
        () -> {
          REQUEST.set(1);
          return submitting.body().call();
        },
        open.closer());
  }

  private static Callable<Integer> carrying(Callable<Integer> body) {
    Integer captured = REQUEST.get();
    return () -> {
      Integer own = REQUEST.get();
      REQUEST.set(captured);
      try {
        return body.call();
      } finally {
        REQUEST.set(own);
      }
    };
  }

  /** Every task's wait and run are recorded in the registry. */
  Round metrics(MeterRegistry registry) throws Exception {
    Contender.Open open = contender.open(threads);
    if (open.executor() instanceof ThreadPool pool) {
      PoolMetrics.bind(registry, pool);
      return round(open, i -> pool.submit(ONE));
    }
    ExecutorService timed =
        ExecutorServiceMetrics.monitor(registry, (ExecutorService) open.executor(), "bench");
    return round(open, i -> timed.submit(ONE));
  }

  private Round round(Contender.Open open, IntFunction<Future<Integer>> submit) {
    return Round.ofFutures(batch, submit, open.closer());
  }

  /** A task for a priority queue, which by itself keeps no order among equals. */
  private static final class Ranked extends FutureTask<Integer> implements Comparable<Ranked> {
    private final int level;
    private final long arrival;

    Ranked(int level, long arrival) {
      super(ONE);
      this.level = level;
      this.arrival = arrival;
    }

    @Override
    public int compareTo(Ranked other) {
      return level == other.level
          ? Long.compare(arrival, other.arrival)
          : Integer.compare(level, other.level);
    }
  }

  private static final class FailsOnce implements Callable<Integer>, Supplier<Integer> {
    /** Shared, and of the type that CompletableFuture does not wrap: nobody pays for a stack. */
    @SuppressWarnings("StaticAssignmentOfThrowable")
    private static final CompletionException FAILURE =
        new CompletionException(new IllegalStateException("The first attempt fails"));

    private boolean failed;

    @Override
    public Integer call() {
      return get();
    }

    @Override
    public Integer get() {
      if (!failed) {
        failed = true;
        throw FAILURE;
      }
      return 1;
    }
  }
}
