package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Exact bounds, the orders of growth, and live changes of size. */
class AdmissionTest extends PoolFixture {
  @ParameterizedTest
  @EnumSource(Growth.class)
  void sixBlockingTasksBackToBackGetFivePlacesEveryTime(Growth growth) {
    for (int round = 0; round < 200; round++) {
      ThreadPool pool = pool(builder().threads(2, 4).queueCapacity(1).growth(growth));
      assertThat(fill(pool)).isEqualTo(5);
      pool.shutdownNow();
    }
  }

  @ParameterizedTest
  @CsvSource({"1,0", "3,0", "1,1", "4,7", "2,1500"})
  void boundIsExactWhileNoThreadHasBegunToWork(int max, int capacity) {
    ThreadPool pool = pool(slowStarting().threads(0, max).queueCapacity(capacity));

    assertThat(fill(pool)).isEqualTo(max + capacity);
    assertThat(pool.getQueue()).hasSize(capacity);
  }

  @Test
  void taskOwedToASlowThreadIsNotEvicted() {
    ThreadPool pool =
        pool(slowStarting().threads(1).queueCapacity(1).whenFull(Overflow.discardOldest()));
    Future<?> owed = pool.submit(NOTHING);
    Future<?> oldestWaiting = pool.submit(NOTHING);

    pool.submit(NOTHING);

    assertThat(owed).isNotCancelled();
    assertThat(oldestWaiting).isCancelled();
  }

  @Test
  void boundIsExactForRacingSubmittersOnSleepingThreads() throws Exception {
    ThreadPool pool = pool(builder().threads(8).queueCapacity(2_000));
    pool.prestartAllCoreThreads();
    for (int i = 0; i < 1_000; i++) {
      pool.execute(NOTHING);
    }
    waitUntil(() -> pool.getCompletedTaskCount() == 1_000);

    List<Caller<Integer>> submitters =
        Stream.generate(() -> inBackground(() -> fill(pool))).limit(4).toList();

    int accepted = 0;
    for (Caller<Integer> submitter : submitters) {
      accepted += submitter.result();
    }
    assertThat(accepted).isEqualTo(2_008);
  }

  @Test
  void threadsFirstRunsFiftyTasksBesideAHugeQueue() {
    ThreadPool pool = pool(builder().threads(8, 50).queueCapacity(Integer.MAX_VALUE));
    occupy(pool, 50);
    assertThat(pool.getQueue()).isEmpty();
  }

  @Test
  void threadsFirstPrefersAnIdleThread() {
    ThreadPool pool = pool(builder().threads(4, 8));
    for (int i = 1; i <= 100; i++) {
      int submitted = i;
      pool.execute(NOTHING);
      waitUntil(() -> pool.getCompletedTaskCount() == submitted);
    }
    assertThat(pool.getLargestPoolSize()).isEqualTo(1);
  }

  @Test
  void largestSettingsDoNotOverflow() {
    int most = Integer.MAX_VALUE;
    ThreadPool pool =
        pool(builder().threads(1, most).queueCapacity(most).keepAlive(Duration.ofDays(most)));
    occupy(pool, 3);
    assertThat(pool.getQueue().remainingCapacity()).isEqualTo(most);
  }

  @Test
  void resizeGoesEitherWayInOneCall() {
    ThreadPool pool = pool(builder().threads(20, 30));
    IntStream.range(0, 70).forEach(i -> pool.execute(blocker()));
    waitUntil(() -> blocked.get() == 30);

    pool.resize(40, 60);
    waitUntil(() -> blocked.get() == 60);

    pool.resize(5, 10);
    assertThat(pool.getQueue()).hasSize(10);
    release();
    waitUntil(() -> pool.getCompletedTaskCount() == 70 && pool.getPoolSize() == 10);
    assertThat(pool.getCorePoolSize()).isEqualTo(5);
  }

  @Test
  void shrunkPoolRunsItsBacklogOnNoMoreThanItsNewMaximum() throws Exception {
    ThreadPool pool = pool(builder().threads(4));
    occupy(pool, 4);
    Set<Thread> runners = ConcurrentHashMap.newKeySet();
    IntStream.range(0, 1_000).forEach(i -> pool.execute(() -> runners.add(Thread.currentThread())));

    pool.resize(1, 1);

    finish(pool);
    assertThat(runners).hasSize(1);
  }

  @Test
  void badSizesChangeNothing() {
    ThreadPool pool = pool(builder().threads(2, 4).queueCapacity(9));

    assertThatIllegalArgumentException()
        .isThrownBy(() -> pool.resize(16, 3))
        .withMessage("threads: minimum 16 exceeds maximum 3");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> pool.setQueueCapacity(-1))
        .withMessage("queueCapacity: -1 is negative");

    assertThat(List.of(pool.getCorePoolSize(), pool.getMaximumPoolSize(), pool.getQueueCapacity()))
        .containsExactly(2, 4, 9);
  }

  @Test
  void capacityChangesLiveAndShrinkingDropsNothing() throws Exception {
    ThreadPool pool = pool(builder().threads(1).queueCapacity(2));
    assertThat(fill(pool)).isEqualTo(3);
    pool.setQueueCapacity(10);
    assertThat(fill(pool)).isEqualTo(8);

    pool.setQueueCapacity(1);

    assertThat(fill(pool)).isZero();
    assertThat(pool.getQueue()).hasSize(10);
    finish(pool);
    assertThat(pool.getCompletedTaskCount()).isEqualTo(11);
  }

  @Test
  void afterAShrinkEachNewTaskEvictsOnlyOne() {
    ThreadPool pool = pool(builder().threads(1).queueCapacity(10));
    fill(pool);
    pool.setRejectedExecutionHandler(Overflow.discardOldest());
    pool.setQueueCapacity(1);

    pool.execute(NOTHING);

    assertThat(pool.getQueue()).hasSize(10).last().isSameAs(NOTHING);
  }

  private ThreadPoolBuilder slowStarting() {
    return builder()
        .threadFactory(body ->
            factory.newThread(() -> {
              blocker().run();
              body.run();
            }));
  }

  @Test
  void cancellingATaskFreesItsPlaceOnBobbinsQueueAndNotOnAUsers() {
    ThreadPoolExecutor own = pool(Kind.OWN_QUEUE, 1, 1, 2);
    ThreadPoolExecutor users = pool(Kind.USER_QUEUE, 1, 1, 2);
    for (ThreadPoolExecutor pool : List.of(own, users)) {
      occupy(pool, 1);
      pool.submit(NOTHING).cancel(false);
      pool.submit(() -> "called").cancel(true);
    }

    assertThat(fill(own)).isEqualTo(2);
    assertThat(fill(users)).isZero();
  }
}
