package dev.bobbin;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WorkStealingTest extends PoolFixture {
  private final List<Object> ran = new CopyOnWriteArrayList<>();

  private ThreadPoolBuilder stealing(int threads) {
    return builder().threads(threads).workStealing();
  }

  private Runnable noting(Object name) {
    return () -> ran.add(name);
  }

  /** Has a worker do this and then block, so that what it submits stays in its own queue. */
  private <T> T onBlockedWorker(ThreadPool pool, Callable<T> submitting) throws Exception {
    FutureTask<T> submitted = new FutureTask<>(submitting);
    int before = blocked.get();
    pool.execute(() -> {
      submitted.run();
      blocker().run();
    });
    waitUntil(() -> blocked.get() > before && submitted.isDone());
    return submitted.get();
  }

  private List<Runnable> queueLocally(ThreadPool pool, Object... names) throws Exception {
    List<Runnable> tasks = Stream.of(names).map(this::noting).toList();
    return onBlockedWorker(
        pool,
        () -> {
          tasks.forEach(pool::execute);
          return tasks;
        });
  }

  private static void chainUntil(ThreadPool pool, BooleanSupplier done) {
    if (!done.getAsBoolean()) {
      pool.execute(() -> chainUntil(pool, done));
    }
  }

  @Test
  void workerRunsItsOwnTasksInOrderAndBeforeOlderOnesFromOutside() throws Exception {
    ThreadPool pool = pool(stealing(1));
    CountDownLatch outsideIsIn = new CountDownLatch(1);
    pool.execute(() -> {
      pass(outsideIsIn);
      Stream.of(1, 2, 3).map(this::noting).forEach(pool::execute);
    });
    pool.execute(noting("outside"));
    outsideIsIn.countDown();

    waitUntil(() -> ran.size() == 4);
    assertThat(ran).containsExactly(1, 2, 3, "outside");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 5, 40})
  void childrenOfABlockedWorkerAllGetAThread(int threads) throws Exception {
    ThreadPool pool = pool(stealing(threads).threads(0, threads));

    onBlockedWorker(
        pool,
        () -> {
          IntStream.range(1, threads).forEach(_ -> pool.execute(blocker()));
          return null;
        });

    waitUntil(() -> blocked.get() == threads);
  }

  @Test
  void endlessChainStarvesNothing() throws Exception {
    ThreadPool pool = pool(stealing(2));
    CountDownLatch chainRuns = new CountDownLatch(1);
    pool.execute(() ->
        chainUntil(
            pool,
            () -> {
              chainRuns.countDown();
              return ran.size() == 5;
            }));
    chainRuns.await();

    queueLocally(pool, "behind a blocked worker");
    pool.execute(noting("outside"));
    pool.task(noting("keyed")).key("k").submit();
    pool.task(noting("keyed")).key("k").submit();
    pool.task(noting("low")).priority(Priority.LOW).submit();

    waitUntil(() -> ran.size() == 5);
  }

  @Test
  void endlessKeyDoesNotStarveALocalTask() throws Exception {
    ThreadPool pool = pool(stealing(1));
    Executor keyed = pool.executorForKey("k");
    Runnable[] again = new Runnable[1];
    again[0] =
        () -> {
          if (ran.isEmpty()) {
            keyed.execute(again[0]);
          }
        };

    keyed.execute(() -> {
      pool.execute(noting("local"));
      again[0].run();
    });

    waitUntil(() -> !ran.isEmpty());
  }

  @Test
  void highPriorityGoesBeforeLocalTasksAndLowAfter() throws Exception {
    ThreadPool pool = pool(stealing(1));
    pool.execute(() -> {
      pool.task(noting("low")).priority(Priority.LOW).submit();
      pool.execute(noting("local"));
      pool.task(noting("high")).priority(Priority.HIGH).submit();
    });

    waitUntil(() -> ran.size() == 3);
    assertThat(ran).containsExactly("high", "local", "low");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 7, 5_000})
  void boundIsExactFromInside(int capacity) throws Exception {
    ThreadPool pool = pool(stealing(1).queueCapacity(capacity));

    assertThat(onBlockedWorker(pool, () -> fill(pool))).isEqualTo(capacity);
    assertThat(fill(pool)).isZero();
    assertThat(pool.getQueue()).hasSize(capacity);
  }

  @Test
  void capacityThatWorkersHoldInAdvanceGoesToWhoeverNeedsIt() throws Exception {
    ThreadPool pool = pool(stealing(3).queueCapacity(3_000));
    for (int worker = 0; worker < 3; worker++) {
      queueLocally(pool, worker);
    }

    fill(pool);

    assertThat(pool.getQueue()).hasSize(3_000);
    assertThat(pool.getTaskCount() - pool.getCompletedTaskCount()).isEqualTo(3_003);
  }

  @Test
  void boundIsExactWhenWorkersAndOutsidersRaceForIt() throws Exception {
    int threads = 20;
    ThreadPool pool = pool(stealing(threads).queueCapacity(20_000));
    CyclicBarrier start = new CyclicBarrier(threads + 1);
    AtomicInteger accepted = new AtomicInteger();
    Callable<Integer> filling =
        () -> {
          start.await();
          return accepted.addAndGet(fill(pool));
        };
    for (int worker = 0; worker < threads; worker++) {
      pool.submit(() -> {
        filling.call();
        blocker().run();
        return null;
      });
    }

    filling.call();
    waitUntil(() -> blocked.get() == threads);

    assertThat(accepted).hasValue(20_000);
  }

  @Test
  void lowerCapacityAppliesToAWorkerAtOnce() throws Exception {
    ThreadPool pool = pool(stealing(1).queueCapacity(10_000));

    int accepted =
        onBlockedWorker(
            pool,
            () -> {
              pool.execute(NOTHING);
              pool.setQueueCapacity(3);
              return fill(pool);
            });

    assertThat(accepted).isEqualTo(2);
  }

  @Test
  void capacityHeldInAdvanceNeitherGrowsThePoolNorKeepsItBusy() throws Exception {
    ThreadPool pool = pool(stealing(1).threads(1, 8).queueCapacity(100).growth(Growth.QUEUE_FIRST));
    AtomicInteger stages = new AtomicInteger();

    chainUntil(pool, () -> stages.incrementAndGet() > 5_000);

    assertThat(pool.awaitIdle(Duration.ofSeconds(30))).isTrue();
    assertThat(pool.getLargestPoolSize()).isOne();
    assertThat(pool.getCompletedTaskCount()).isEqualTo(5_000);
  }

  @Test
  void queueViewShowsAndRemovesLocalTasks() throws Exception {
    ThreadPool pool = pool(stealing(1));
    List<Runnable> local = queueLocally(pool, 1, 2, 3);

    assertThat(pool.getQueue()).containsExactlyElementsOf(local);
    assertThat(pool.remove(local.get(1))).isTrue();
    assertThat(pool.getQueue().poll()).isSameAs(local.getFirst());
    assertThat(pool.getQueue().size()).isOne();
    release();

    waitUntil(() -> ran.equals(List.of(3)));
    assertThat(pool.awaitIdle(Duration.ofSeconds(30))).isTrue();
  }

  @Test
  void cancelledLocalTaskFreesItsPlace() throws Exception {
    ThreadPool pool = pool(stealing(1).queueCapacity(1));

    onBlockedWorker(pool, () -> pool.submit(NOTHING)).cancel(false);

    assertThat(fill(pool)).isOne();
  }

  @Test
  void discardOldestEvictsALocalTask() throws Exception {
    ThreadPool pool = pool(stealing(1).queueCapacity(2).whenFull(Overflow.discardOldest()));
    queueLocally(pool, 1, 2, 3);

    pool.execute(noting("outside"));
    finish(pool);

    assertThat(ran).containsExactly(3, "outside");
  }

  @Test
  void pauseHoldsLocalTasks() throws Exception {
    ThreadPool pool = pool(stealing(2));
    pool.submit(
            () -> {
              pool.pause();
              pool.execute(noting("local"));
            })
        .get();
    waitUntil(() -> threads.stream().allMatch(thread -> thread.getState() == Thread.State.WAITING));
    assertThat(ran).isEmpty();

    pool.resume();

    waitUntil(() -> !ran.isEmpty());
  }

  @Test
  void shutdownNowHandsBackLocalTasks() throws Exception {
    ThreadPool pool = pool(stealing(1));
    List<Runnable> local = queueLocally(pool, 1, 2);

    assertThat(pool.shutdownNow()).containsExactlyElementsOf(local);
  }

  @Test
  void stopLetsALocalChainFinish() throws Exception {
    ThreadPool pool = pool(stealing(2));
    AtomicInteger afterStop = new AtomicInteger();
    chainUntil(pool, () -> pool.isShutdown() && afterStop.incrementAndGet() == 5_000);

    pool.stop(Duration.ofSeconds(30));

    assertThat(afterStop).hasValue(5_000);
  }

  @Test
  void retiringWorkerLeavesNothingBehind() throws Exception {
    ThreadPool pool = pool(stealing(2));
    CountDownLatch otherMayGoOn = new CountDownLatch(1);
    pool.execute(() -> pass(otherMayGoOn));
    pool.execute(() -> {
      pool.execute(noting("left"));
      pool.resize(1, 1);
    });
    waitUntil(() -> pool.getLargestPoolSize() == 2 && pool.getPoolSize() == 1);

    otherMayGoOn.countDown();

    waitUntil(() -> !ran.isEmpty());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void recursionNeedsNoMoreRoomThanItsDepth(int threads) throws Exception {
    ThreadPool pool = pool(stealing(threads).helpWhileWaiting().queueCapacity(1_000));

    assertThat(pool.submit(() -> leaves(pool, 25)).get()).isEqualTo(121_393);
  }

  private static int leaves(ThreadPool pool, int depth) throws Exception {
    if (depth < 2) {
      return 1;
    }
    Future<Integer> half = pool.submit(() -> leaves(pool, depth - 1));
    return leaves(pool, depth - 2) + half.get();
  }

  @Test
  void schedulersTimersMayHaveLocalChildren() throws Exception {
    Scheduler scheduler =
        audited(Scheduler.builder("test").threadFactory(factory).threads(2).workStealing().build());

    Future<String> parent =
        scheduler.schedule(() -> scheduler.submit(() -> "child").get(), 1, MILLISECONDS);

    assertThat(parent.get()).isEqualTo("child");
  }
}
