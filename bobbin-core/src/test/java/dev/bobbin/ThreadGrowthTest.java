package dev.bobbin;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A pool grows for tasks that need a thread, and not for workers that are slow to wake. */
class ThreadGrowthTest extends PoolFixture {
  private static final int FLOOD = 1_000_000;

  /** Under the same flood, the JDK's cached pool peaks at 50 to 100. */
  private static final int MOST_THREADS = 100;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void floodOfTinyTasksNeedsFewThreads(boolean cached) throws Exception {
    ThreadPool pool = cached ? audited(Pools.cached("test")) : pool(builder().threads(0, 3_000));

    flood(pool);

    finish(pool);
    assertThat(pool.getCompletedTaskCount()).isEqualTo(FLOOD);
    assertThat(pool.getLargestPoolSize()).isLessThan(MOST_THREADS);
  }

  @Test
  void submitterThatIsInterruptedGrowsThePoolNoFurtherAndStaysInterrupted() {
    ThreadPool pool = audited(Pools.cached("test"));

    Thread.currentThread().interrupt();
    flood(pool);

    assertThat(Thread.interrupted()).isTrue();
    assertThat(pool.getLargestPoolSize()).isLessThan(MOST_THREADS);
  }

  @Test
  void batchesOfTinyTimersNeedFewThreads() throws Exception {
    ManualTime time = new ManualTime();
    Scheduler scheduler =
        audited(Scheduler.builder("test").threads(0, 3_000).timeSource(time).build());

    for (int batch = 0; batch < 300; batch++) {
      for (int i = 0; i < 3_000; i++) {
        scheduler.schedule(NOTHING, Duration.ofSeconds(1));
      }
      time.advance(Duration.ofSeconds(1));
    }

    assertThat(scheduler.getLargestPoolSize()).isLessThan(MOST_THREADS);
  }

  @Test
  void blockingTasksStillGetAThreadEachAtOnce() {
    ThreadPool pool = audited(Pools.cached("test"));
    flood(pool);

    for (int tasks = 1; tasks <= 300; tasks++) {
      pool.execute(blocker());
      assertThat(pool.getPoolSize()).isGreaterThanOrEqualTo(tasks);
    }

    waitUntil(() -> blocked.get() == 300);
  }

  @Test
  void poolThatHasGrownToItsMaximumRefusesNoTinyTaskAndKeepsItsBound() throws Exception {
    ThreadPool pool = pool(builder().threads(0, 200).queueCapacity(0));
    CountDownLatch everyThread = new CountDownLatch(200);
    for (int i = 0; i < 200; i++) {
      pool.execute(() -> {
        everyThread.countDown();
        pass(everyThread);
      });
    }
    assertThat(pool.awaitIdle(Duration.ofMinutes(1))).isTrue();

    flood(pool);

    assertThat(pool.awaitIdle(Duration.ofMinutes(1))).isTrue();
    assertThat(fill(pool)).isEqualTo(200);
  }

  @ParameterizedTest
  @EnumSource(names = {"USER_QUEUE", "OWN_QUEUE"})
  void refusalDescribesThePoolAsItWasWhenFull(Kind kind) {
    ThreadPoolExecutor pool = pool(kind, 1, 1, 1);
    pool.setRejectedExecutionHandler((task, full) -> {
      release();
      waitUntil(() -> full.getCompletedTaskCount() == 2 && full.getActiveCount() == 0);
      Overflow.abort().rejectedExecution(task, full);
    });
    occupy(pool, 1);
    pool.execute(NOTHING);

    assertThatThrownBy(() -> pool.execute(NOTHING))
        .hasMessageContaining("queue full (1/1), 1/1 threads busy.");
  }

  @Test
  void refusalSaysThatThePoolIsPaused() {
    ThreadPool pool = pool(builder().threads(2).queueCapacity(1));
    pool.pause();
    fill(pool);

    assertThatThrownBy(() -> pool.execute(NOTHING))
        .hasMessageContaining("queue full (3/1), and the pool is paused.")
        .hasMessageNotContaining("busy");
  }

  @Test
  void refusalSaysThatTasksWaitForAKey() {
    ThreadPool pool = pool(builder().threads(4).queueCapacity(1));
    pool.task(blocker()).key("k").submit();
    for (int i = 0; i < 4; i++) {
      pool.task(NOTHING).key("k").submit();
    }

    assertThatThrownBy(pool.task(NOTHING).key("k")::submit)
        .hasMessageContaining("queue full (4/1) with tasks that wait for a key or a retry.")
        .hasMessageNotContaining("busy");
  }

  @Test
  void refusalSaysThatNoMoreThreadsStart() {
    ThreadPool pool =
        audited(
            new ThreadPool(
                1,
                4,
                60,
                SECONDS,
                new SynchronousQueue<>(),
                body -> threads.isEmpty() ? factory.newThread(body) : null,
                Overflow.abort()));
    occupy(pool, 1);

    assertThatThrownBy(() -> pool.execute(NOTHING))
        .isInstanceOf(RejectedExecutionException.class)
        .hasMessageContaining("queue full (0/0), 1/1 threads busy, and no more would start.");
  }

  private static void flood(ThreadPool pool) {
    for (int i = 0; i < FLOOD; i++) {
      pool.execute(NOTHING);
    }
  }
}
