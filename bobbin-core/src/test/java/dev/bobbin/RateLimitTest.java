package dev.bobbin;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RateLimitTest extends TaskOptionsFixture {
  private SchedulerBuilder limited(int starts) {
    return onManualTime().threads(4).rateLimit(starts, SECOND);
  }

  /** Returns once exactly this many have started, and the pool has come to rest. */
  private void expectStarts(ThreadPool pool, int starts) {
    awaitStarts(starts);
    waitUntil(() ->
        pool.getActiveCount() == 0
            && threads.stream().allMatch(thread -> !thread.isAlive() || isParked(thread)));
    assertThat(started).hasSize(starts);
  }

  private void submit(ThreadPool pool, int tasks) {
    IntStream.range(0, tasks).forEach(i -> pool.execute(() -> started.add("task " + i)));
  }

  @Test
  void windowSlides() {
    ThreadPool pool = pool(limited(3));
    submit(pool, 1);
    expectStarts(pool, 1);
    time.advance(Duration.ofMillis(600));
    submit(pool, 5);
    expectStarts(pool, 3);

    time.advance(Duration.ofMillis(399));
    expectStarts(pool, 3);
    time.advance(Duration.ofMillis(1));
    expectStarts(pool, 4);
    time.advance(Duration.ofMillis(600));
    expectStarts(pool, 6);
  }

  @Test
  void pauseSavesUpNoPermits() {
    ThreadPool pool = pool(limited(3));
    pool.pause();
    submit(pool, 6);
    time.advance(HOUR);

    pool.resume();

    expectStarts(pool, 3);
    assertThat(pool.isPaused()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"key", "group", "priority", "retry", "local", "helped"})
  void everyKindOfStartTakesAPermit(String kind) {
    ThreadPool pool = pool(limited(3).threads(1).workStealing().helpWhileWaiting());
    switch (kind) {
      case "key" -> IntStream.range(0, 6).forEach(_ -> named(pool, kind).key("k").submit());
      case "group" -> IntStream.range(0, 6).forEach(i -> named(pool, kind).group(i % 2).submit());
      case "priority" ->
          IntStream.range(0, 6).forEach(_ -> named(pool, kind).priority(Priority.HIGH).submit());
      case "retry" -> failing(pool, kind, 5).retry(atOnce(6)).submit();
      case "local" ->
          pool.execute(() -> {
            started.add("parent");
            submit(pool, 5);
          });
      default ->
          pool.submit(() -> {
            started.add("parent");
            for (int child = 0; child < 5; child++) {
              named(pool, kind).submit().get();
            }
            return null;
          });
    }
    awaitStarts(3);
    waitUntil(() ->
        pool.diagnose().contains("for the rate limit of 3 in PT1S")
            && threads.stream().allMatch(PoolFixture::isParked));
    assertThat(started).hasSize(3);

    time.advance(SECOND);

    awaitStarts(6);
  }

  @Test
  void tasksThatWaitForAPermitStartNoThreads() {
    ThreadPool pool = pool(limited(2).threads(0, 64));

    submit(pool, 500);

    expectStarts(pool, 2);
    assertThat(pool.getLargestPoolSize()).isLessThanOrEqualTo(4);
    assertThat(pool.getQueue()).hasSize(498);
    pool.removeRateLimit();
  }

  @Test
  void permitsThatComeBackGetThreadsBesideBlockedOnes() {
    ThreadPool pool = pool(limited(2).threads(0, 64));
    IntStream.range(0, 6).forEach(_ -> pool.execute(blocker()));

    for (int running : List.of(2, 4, 6)) {
      waitUntil(() -> blocked.get() == running);
      time.advance(SECOND);
    }
  }

  @Test
  void limitCanBeSetChangedAndTakenOff() {
    ThreadPool pool = pool(onManualTime().threads(2));
    pool.setRateLimit(2, SECOND);
    submit(pool, 100);
    expectStarts(pool, 2);

    pool.setRateLimit(5, HOUR);
    expectStarts(pool, 5);
    time.advance(SECOND);
    expectStarts(pool, 5);

    pool.removeRateLimit();
    expectStarts(pool, 100);
  }

  @Test
  void holdsAfterShutdown() throws Exception {
    ThreadPool pool = pool(limited(2));
    submit(pool, 4);

    pool.shutdown();

    expectStarts(pool, 2);
    assertThat(pool.isTerminated()).isFalse();
    time.advance(SECOND);
    assertThat(pool.awaitTermination(30, SECONDS)).isTrue();
    assertThat(started).hasSize(4);
  }

  @Test
  void holdsDuringStop() {
    ThreadPool pool = pool(builder().threads(2).rateLimit(2, HOUR));
    submit(pool, 5);
    awaitStarts(2);

    StopReport report = pool.stop(Duration.ofMillis(20));

    assertThat(report.cancelled()).hasSize(3);
    assertThat(started).hasSize(2);
    waitUntil(pool::isTerminated);
  }

  @Test
  void poolEndsWhenItsLastWaitingTaskIsCancelled() throws Exception {
    ThreadPool pool = pool(builder().threads(2).rateLimit(1, HOUR));
    resultOf(pool.submit(NOTHING));
    Future<?> waiting = pool.submit(NOTHING);
    pool.shutdown();

    waiting.cancel(false);

    assertThat(pool.awaitTermination(30, SECONDS)).isTrue();
  }

  @Test
  void callerRunsOnlyWithAPermit() {
    for (RejectedExecutionHandler policy :
        List.of(Overflow.callerRuns(), new ThreadPoolExecutor.CallerRunsPolicy())) {
      started.clear();
      ThreadPool pool =
          busy(builder().threads(1).queueCapacity(0).rateLimit(2, HOUR).whenFull(policy));

      submit(pool, 1);

      assertThatThrownBy(() -> submit(pool, 1))
          .isInstanceOf(RejectedExecutionException.class)
          .hasMessageContaining("rate limit of 2 in PT1H");
      assertThat(started).hasSize(1);
      assertThat(pool.stats().refused()).isEqualTo(2);
    }
  }

  @Test
  void taskThatItsCallerRetriesWaitsForAPermit() throws Exception {
    ThreadPool pool = busy(limited(2).threads(1).queueCapacity(0).whenFull(Overflow.callerRuns()));

    Caller<Task<String>> caller =
        waiting(() -> failing(pool, "retried", 1).retry(atOnce(2)).submit());
    assertThat(started).hasSize(1);
    time.advance(SECOND);

    assertThat(resultOf(caller.result())).isEqualTo("retried");
  }

  @Test
  void onTheRealClockTheLastStartIsWholeWindowsAfterTheFirst() throws Exception {
    ThreadPool pool = pool(builder().threads(2).rateLimit(10, Duration.ofMillis(20)));
    long before = System.nanoTime();

    submit(pool, 31);

    assertThat(pool.awaitIdle(Duration.ofSeconds(30))).isTrue();
    assertThat(Duration.ofNanos(System.nanoTime() - before)).isGreaterThan(Duration.ofMillis(60));
  }

  @Test
  void badValuesAreRefusedByName() {
    ThreadPool onUsersQueue = (ThreadPool) pool(Kind.USER_QUEUE, 1, 1, 1);

    assertThatThrownBy(() -> builder().rateLimit(0, SECOND))
        .hasMessage("rateLimit: 0 starts is less than 1");
    assertThatThrownBy(() -> builder().rateLimit(1, Duration.ZERO))
        .hasMessage("rateLimit: per: PT0S is not positive");
    assertThatThrownBy(() -> pool(builder()).setRateLimit(1, null))
        .hasMessageStartingWith("setRateLimit");
    assertThatThrownBy(() -> onUsersQueue.setRateLimit(1, SECOND))
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessageContaining("setRateLimit");
  }

  @Test
  void poolThatQueuesFirstStillGrowsWhenItIsFull() {
    ThreadPool pool = pool(limited(50).threads(1, 8).queueCapacity(100).growth(Growth.QUEUE_FIRST));

    assertThat(fill(pool)).isEqualTo(108);

    waitUntil(() -> blocked.get() == 8);
    pool.removeRateLimit();
  }

  @Test
  void limitThatIsSetAfterShutdownDoesNotKeepAnEmptyPool() throws Exception {
    ThreadPool pool = busy(builder().threads(1));
    pool.execute(NOTHING);
    Future<?> waiting = pool.submit(NOTHING);
    pool.shutdown();
    pool.setRateLimit(1, HOUR);
    release();
    waitUntil(() ->
        pool.getCompletedTaskCount() == 2 && threads.stream().allMatch(PoolFixture::isParked));

    waiting.cancel(false);

    assertThat(pool.awaitTermination(30, SECONDS)).isTrue();
  }
}
