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
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The figures are true, whatever becomes of a task. */
class StatsTest extends TaskOptionsFixture {
  @ParameterizedTest
  @EnumSource(names = {"USER_QUEUE", "OWN_QUEUE"})
  void snapshotShowsThreadsQueueAndEachFate(Kind kind) throws Exception {
    ThreadPool pool = (ThreadPool) pool(kind, 2, 2, 4);
    RuntimeException failure = new IllegalStateException();
    occupy(pool, 2);
    pool.execute(NOTHING);
    pool.execute(throwing(failure));
    Future<?> failing = pool.submit(throwing(failure));
    Future<?> cancelled = pool.submit(NOTHING);
    assertThatThrownBy(() -> pool.execute(NOTHING)).isInstanceOf(RejectedExecutionException.class);

    PoolStats saturated = pool.stats();
    assertThat(pool.getQueueSize()).isEqualTo(4);
    cancelled.cancel(false);
    finish(pool);

    assertThat(saturated).isEqualTo(new PoolStats(2, 2, 2, 4, 4, 6, 0, 0, 1, 0, 0, 0));
    // Only on a user's queue does a cancelled task still reach a worker.
    long completed = kind == Kind.USER_QUEUE ? 6 : 5;
    assertThat(pool.stats()).isEqualTo(new PoolStats(0, 0, 2, 0, 4, 6, completed, 2, 1, 0, 1, 0));
    assertFailureOf(failing).isSameAs(failure);
    expectUncaught(failure);
  }

  static Stream<Arguments> policies() {
    RejectedExecutionHandler ignoring = (task, pool) -> {};
    RejectedExecutionHandler delegating = Overflow.abort()::rejectedExecution;
    return Stream.of(
        Arguments.of(Overflow.abort(), 0, 1, 0),
        Arguments.of(Overflow.discard(), 0, 0, 1),
        Arguments.of(Overflow.discardOldest(), 1, 0, 1),
        Arguments.of(Overflow.callerRuns(), 0, 1, 0),
        Arguments.of(Overflow.block(Duration.ZERO), 0, 1, 0),
        Arguments.of(Overflow.grow(), 1, 0, 0),
        Arguments.of(new ThreadPoolExecutor.AbortPolicy(), 0, 1, 0),
        Arguments.of(new ThreadPoolExecutor.DiscardPolicy(), 0, 0, 1),
        Arguments.of(new ThreadPoolExecutor.DiscardOldestPolicy(), 1, 0, 1),
        Arguments.of(new ThreadPoolExecutor.CallerRunsPolicy(), 0, 1, 0),
        Arguments.of(ignoring, 0, 1, 0),
        Arguments.of(delegating, 0, 1, 0));
  }

  @ParameterizedTest
  @MethodSource("policies")
  void overflowIsCountedOnce(
      RejectedExecutionHandler policy, long accepted, long refused, long dropped) {
    ThreadPool pool = busy(builder().threads(1).queueCapacity(1).whenFull(policy));
    pool.submit(NOTHING);

    try {
      pool.submit(NOTHING);
    } catch (RejectedExecutionException refusal) {
      assertThat(refused).isOne();
    }

    assertThat(fates(pool)).containsExactly(2 + accepted, 0L, refused, dropped, 0L, 0L);
  }

  @Test
  void taskThatWaitsForItsKeyIsAcceptedOnce() throws Exception {
    ThreadPool pool = pool(builder().threads(4));
    pool.task(blocker()).key("key").submit();
    for (Priority priority : Priority.values()) {
      named(pool, "behind").key("key").priority(priority).submit();
    }
    assertThat(pool.getQueue().toArray()).hasSize(3);

    finish(pool);

    assertThat(pool.stats().accepted()).isEqualTo(4);
    assertThat(pool.stats().completed()).isEqualTo(4);
  }

  @Test
  void eachAttemptIsCompletedAndOnlyTheLastFails() throws Exception {
    ThreadPool pool = pool(onManualTime().threads(1));
    Task<?> atOnce = failing(pool, "at once", 9).retry(atOnce(3)).submit();
    Task<?> later = backingOff(pool, failing(pool, "later", 1));
    time.advance(HOUR);
    resultOf(later);
    assertFailureOf(atOnce).hasMessage("attempt 3");

    finish(pool);

    // Three attempts, two attempts, and the task with which backingOff() waits.
    assertThat(fates(pool)).containsExactly(6L, 1L, 0L, 0L, 0L, 0L);
    assertThat(pool.stats().completed()).isEqualTo(6);
  }

  @Test
  void timeoutIsNoFailure() throws Exception {
    ThreadPool pool = pool(onManualTime().threads(1));
    Task<?> running = hanging(pool, "running").runTimeout(HOUR).submit();
    Task<?> waiting = named(pool, "waiting").timeout(SECOND).submit();
    awaitStarts(1);
    time.advance(SECOND);
    assertFailureOf(waiting).hasMessageContaining("while it waited");
    time.advance(HOUR);
    assertFailureOf(running).hasMessageContaining("run timeout");

    waitUntil(() -> pool.stats().timedOut() == 2);
    assertThat(fates(pool)).containsExactly(2L, 0L, 0L, 0L, 0L, 2L);
  }

  @Test
  void failureThatAHandlerTakesIsCounted() throws Exception {
    ThreadPool pool = pool(builder().onFailure(failure -> {}));
    pool.execute(throwing(new IllegalStateException()));
    pool.submit(throwing(new IllegalStateException()));
    finish(pool);
    assertThat(pool.stats().failed()).isEqualTo(2);
  }

  @Test
  void timerCountsOnceItIsDue() throws Exception {
    Scheduler timers = audited(onManualTime().threads(1).maxPendingTimers(2).build());
    timers.schedule(NOTHING, HOUR).cancel(false);
    Future<?> due = timers.schedule(NOTHING, SECOND);
    timers.schedule(NOTHING, HOUR);
    assertThatThrownBy(() -> timers.schedule(NOTHING, HOUR)).hasMessageContaining("its cap");

    time.advance(SECOND);
    due.get(30, SECONDS);

    assertThat(fates(timers)).containsExactly(1L, 0L, 1L, 0L, 0L, 0L);
    assertThat(timers.stats().queueSize()).isZero();
    assertThat(timers.getQueueSize()).isOne();
  }

  @Test
  void stopDropsWhatIsQueuedAndCancelsWhatRuns() {
    ThreadPool pool = pool(builder().threads(1));
    hanging(pool, "running").submit();
    named(pool, "queued").submit();
    awaitStarts(1);

    pool.stop(Duration.ZERO);

    assertThat(fates(pool)).containsExactly(2L, 0L, 0L, 1L, 1L, 0L);
  }

  @Test
  void taskThatGetsNoThreadIsRefusedAndNotAccepted() {
    ThreadPool pool = pool(builder().threadFactory(body -> null));
    assertThatThrownBy(() -> pool.execute(NOTHING)).hasMessageContaining("no thread");
    assertThat(fates(pool)).containsExactly(0L, 0L, 1L, 0L, 0L, 0L);
  }

  @Test
  void helpedTaskIsCompleted() throws Exception {
    ThreadPool pool = pool(builder().threads(1).helpWhileWaiting());
    resultOf(pool.submit(() -> pool.submit(() -> 1).get()));
    finish(pool);
    assertThat(List.of(pool.stats().accepted(), pool.stats().completed())).containsOnly(2L);
  }

  @Test
  void countsNeverFallAndEndExactWhileKeysPass() throws Exception {
    ThreadPool pool = pool(builder().threads(4));
    Caller<?> submitter =
        inBackground(() -> {
          for (int i = 0; i < 20_000; i++) {
            pool.task(Thread::yield).key(i % 3).submit();
          }
          return pool.awaitIdle(HOUR);
        });
    PoolStats before = pool.stats();
    while (!submitter.outcome().isDone()) {
      PoolStats now = pool.stats();
      assertThat(now.accepted()).isBetween(before.accepted(), 20_000L);
      assertThat(now.completed()).isBetween(before.completed(), now.accepted());
      before = now;
    }
    assertThat(List.of(pool.stats().accepted(), pool.stats().completed())).containsOnly(20_000L);
  }

  /** Accepted, failed, refused, dropped, cancelled, timed out. */
  private static List<Long> fates(ThreadPool pool) {
    PoolStats stats = pool.stats();
    return List.of(
        stats.accepted(),
        stats.failed(),
        stats.refused(),
        stats.dropped(),
        stats.cancelled(),
        stats.timedOut());
  }

  @Test
  void taskThatWasCancelledIsNotDroppedAsWell() {
    ThreadPool pool = busy(builder().threads(1));
    pool.submit(NOTHING).cancel(false);
    pool.stop(Duration.ZERO);
    assertThat(fates(pool)).containsExactly(2L, 0L, 0L, 0L, 1L, 0L);
  }
}
