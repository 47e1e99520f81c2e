package dev.bobbin.stress.programs;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static net.jqwik.api.Arbitraries.of;
import static net.jqwik.api.Combinators.combine;

import dev.bobbin.Growth;
import dev.bobbin.Scheduler;
import dev.bobbin.ThreadPool;
import dev.bobbin.ThreadPoolBuilder;
import dev.bobbin.stress.programs.Program.Pair;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Supplier;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;

/** A pool of the JDK's and one of Bobbin's, with the same settings. */
final class Pairs {
  private static final Arbitrary<Integer> CORE_SIZES = of(1, 2, 3, 0);

  /** A thread above the core size retires at once or never, so no outcome depends on speed. */
  private static final Arbitrary<Sizes> SIZES =
      combine(CORE_SIZES, of(0, 1, 2), of(DAYS.toNanos(1), 1L))
          .as((core, more, keepAlive) -> new Sizes(core, Math.max(1, core + more), keepAlive));

  private record Sizes(int core, int max, long keepAliveNanos) {
    @Override
    public String toString() {
      return "core %d, max %d, keep-alive %s"
          .formatted(core, max, Duration.ofNanos(keepAliveNanos));
    }
  }

  private record UserQueue(String text, Supplier<BlockingQueue<Runnable>> maker) {}

  /** What a pool may be built with, and no program can tell. */
  private enum Setting {
    STEALING,
    ONE_GROUP,
    WIDE_GROUP_LIMITS,
    HIGH_RATE_LIMIT,
    LONG_QUEUE_WAIT;

    void addTo(ThreadPoolBuilder builder) {
      switch (this) {
        case STEALING -> builder.workStealing();
        case ONE_GROUP -> builder.groupBy(() -> "everyone");
        case WIDE_GROUP_LIMITS -> builder.groupLimits(1_000, 1_000);
        case HIGH_RATE_LIMIT -> builder.rateLimit(1_000_000, Duration.ofDays(1));
        case LONG_QUEUE_WAIT -> builder.maxQueueWait(Duration.ofDays(1));
      }
    }
  }

  private Pairs() {}

  static Arbitrary<Pair> onAUsersQueue() {
    Arbitrary<UserQueue> queues =
        Arbitraries.oneOf(
            of(1, 3, Integer.MAX_VALUE)
                .map(n ->
                    new UserQueue("a linked queue of " + n, () -> new LinkedBlockingQueue<>(n))),
            of(1, 2, 4)
                .map(n ->
                    new UserQueue("an array queue of " + n, () -> new ArrayBlockingQueue<>(n))),
            of(new UserQueue("a synchronous queue", HandOff::new)));
    return combine(SIZES, queues).as(Pairs::onAUsersQueue);
  }

  private static Pair onAUsersQueue(Sizes sizes, UserQueue queue) {
    int core = sizes.core();
    int max = sizes.max();
    long keepAlive = sizes.keepAliveNanos();
    return new Pair(
        "ThreadPool with " + sizes + " on " + queue.text(),
        (threads, time) ->
            new ThreadPoolExecutor(core, max, keepAlive, NANOSECONDS, queue.maker().get(), threads),
        (threads, time) ->
            new ThreadPool(core, max, keepAlive, NANOSECONDS, queue.maker().get(), threads));
  }

  static Arbitrary<Pair> fromTheBuilder() {
    return combine(SIZES, of(1, 2, 4, 0))
        .as((sizes, capacity) -> fromTheBuilder(sizes, capacity, Set.of()));
  }

  static Arbitrary<Pair> thatSteal() {
    return combine(SIZES, of(4, 6, 1, 0))
        .as((sizes, capacity) -> fromTheBuilder(sizes, capacity, Set.of(Setting.STEALING)));
  }

  static Arbitrary<Pair> withLimitsNeverReached() {
    Arbitrary<Set<Setting>> settings = of(Setting.class).set().ofMinSize(1).map(EnumSet::copyOf);
    return combine(SIZES, of(1, 2, 4, 0), settings).as(Pairs::fromTheBuilder);
  }

  private static Pair fromTheBuilder(Sizes sizes, int capacity, Set<Setting> settings) {
    return new Pair(
        "QUEUE_FIRST pool with "
            + sizes
            + " and capacity "
            + capacity
            + (settings.isEmpty() ? "" : ", and " + settings),
        (threads, time) -> likeTheBuilders(sizes, capacity, threads),
        (threads, time) -> {
          ThreadPoolBuilder builder =
              ThreadPool.builder("programs")
                  .growth(Growth.QUEUE_FIRST)
                  .threads(sizes.core(), sizes.max())
                  .keepAlive(Duration.ofNanos(sizes.keepAliveNanos()))
                  .queueCapacity(capacity)
                  .threadFactory(threads);
          settings.forEach(setting -> setting.addTo(builder));
          return builder.build();
        },
        settings.contains(Setting.ONE_GROUP) || settings.contains(Setting.HIGH_RATE_LIMIT));
  }

  private static ThreadPoolExecutor likeTheBuilders(
      Sizes sizes, int capacity, ThreadFactory threads) {
    BlockingQueue<Runnable> queue =
        capacity == 0 ? new HandOff() : new LinkedBlockingQueue<>(capacity);
    return new ThreadPoolExecutor(
        sizes.core(), sizes.max(), sizes.keepAliveNanos(), NANOSECONDS, queue, threads) {
      @Override
      public void execute(Runnable task) {
        if (task == null) {
          super.execute(null);
        } else if (!Allowances.belowTheCoreSize(this, task)) {
          super.execute(Allowances.threadAddedToAFullQueue(this, task));
        }
      }

      @Override
      protected <T> RunnableFuture<T> newTaskFor(Callable<T> body) {
        return Allowances.cancelledTask(this, body);
      }

      @Override
      protected <T> RunnableFuture<T> newTaskFor(Runnable body, T result) {
        return newTaskFor(Executors.callable(body, result));
      }
    };
  }

  static Arbitrary<Pair> schedulersOnTheRealClock() {
    return CORE_SIZES.map(core ->
        new Pair(
            "new Scheduler(" + core + ")",
            (threads, time) -> neverRetiring(new JdkScheduler(core, threads)),
            (threads, time) -> neverRetiring(new Scheduler(core, threads))));
  }

  static Arbitrary<Pair> schedulersOnAManualClock() {
    return of(1, 2, 3).map(Pairs::schedulersOnAManualClock);
  }

  private static Pair schedulersOnAManualClock(int count) {
    return new Pair(
        "Scheduler with threads(" + count + ") on a manual clock",
        (threads, time) -> {
          ManualJdkScheduler jdk = new ManualJdkScheduler(count, threads, time);
          jdk.setMaximumPoolSize(count);
          return neverRetiring(jdk);
        },
        (threads, time) ->
            neverRetiring(
                Scheduler.builder("programs")
                    .threads(count)
                    .threadFactory(threads)
                    .timeSource(time)
                    .build()));
  }

  private static ThreadPoolExecutor neverRetiring(ThreadPoolExecutor pool) {
    pool.setKeepAliveTime(1, DAYS);
    return pool;
  }
}
