package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** User code that blocks holds up neither the pool's clock nor its stop. */
class SlowCallbackTest extends TaskOptionsFixture {
  @Test
  void timeoutsAndBackOffsGoOnWhileCallbacksBlock() throws Exception {
    ThreadPool pool = pool(onManualTime().threads(1));
    Task<String> retried = backingOff(pool, failing(pool, "flaky", 1));
    pool.pause();
    for (int i = 0; i < 50; i++) {
      named(pool, "late").timeout(SECOND).submit().onComplete((result, failure) -> blocker().run());
    }
    Task<String> later = named(pool, "later").timeout(SECOND.multipliedBy(2)).submit();

    time.advance(SECOND);
    waitUntil(() -> blocked.get() == 50);
    time.advance(HOUR);

    assertFailureOf(later).isInstanceOf(TimeoutException.class);
    pool.resume();
    assertThat(resultOf(retried)).isEqualTo("flaky");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void stopReturnsWithEveryFutureEndedAndTheCallbacksFollowInOrder(boolean afterRunning) {
    ThreadPool pool = pool(builder().threads(1));
    List<Task<String>> tasks = new ArrayList<>();
    List<Integer> calledBack = new CopyOnWriteArrayList<>();
    List<Thread> callers = new CopyOnWriteArrayList<>();
    for (int i = 0; i < 600; i++) {
      int number = i;
      Task<String> task = hanging(pool, "task").key(afterRunning && i == 0 ? 0 : 1).submit();
      tasks.add(task);
      if (i > 0 || !afterRunning) {
        task.onComplete((result, failure) -> {
          callers.add(Thread.currentThread());
          blocker().run();
          calledBack.add(number);
        });
      }
    }
    awaitStarts(1);

    StopReport report =
        afterRunning ? pool.stopAfterRunning(Duration.ZERO) : pool.stop(Duration.ofMillis(1));

    assertThat(tasks).allMatch(Future::isCancelled);
    assertThat(report.cancelled()).hasSize(600);
    waitUntil(() -> blocked.get() == 1);
    assertThat(callers).singleElement().matches(thread -> !thread.isDaemon());
    release();
    waitUntil(() -> calledBack.contains(599));
    assertThat(calledBack).isEqualTo(IntStream.range(afterRunning ? 1 : 0, 600).boxed().toList());
  }

  @ParameterizedTest
  @EnumSource(names = {"USER_QUEUE", "OWN_QUEUE"})
  void stopAllFromAPoolsOwnTaskWaitsOnlyForTheOthers(Kind kind) throws Exception {
    PoolManager manager = new PoolManager();
    ThreadPool earlier = manager.create("earlier", name -> pool(builder()));
    ThreadPool pool = manager.create("own", name -> (ThreadPool) pool(kind, 2, 2, 10));
    Future<?> other = pool.submit(blocker());
    Future<Boolean> inTime = pool.submit(() -> manager.stopAll(HOUR));
    waitUntil(pool::isShutdown);
    assertThat(inTime).isNotDone();

    release();

    assertThat(resultOf(inTime)).isTrue();
    assertThat(other).isDone().isNotCancelled();
    assertThat(earlier.isTerminated()).isTrue();
  }

  @Test
  void stopAllFromTheOnlyThreadCancelsWhatCouldNotRunAndSparesItsCaller() throws Exception {
    PoolManager manager = new PoolManager();
    ThreadPool pool = manager.create("own", name -> pool(builder().threads(1)));
    pool.pause();
    Future<String> caller = pool.submit(() -> manager.stopAll(HOUR) + " " + Thread.interrupted());
    Future<?> queued = pool.submit(NOTHING);

    pool.resume();

    assertThat(resultOf(caller)).isEqualTo("false false");
    assertThat(queued).isCancelled();
  }

  @Test
  void bodyThatIgnoresItsRunTimeoutFailsItsFutureAndIsNotRetried() throws Exception {
    ThreadPool pool = pool(onManualTime().threads(2));
    Task<String> task = stubborn(pool, "deaf").runTimeout(SECOND).retry(atOnce(3)).submit();
    awaitStarts(1);

    waitUntil(() -> {
      time.advance(SECOND);
      return task.isDone();
    });

    assertFailureOf(task)
        .isInstanceOf(TimeoutException.class)
        .hasMessageContaining("attempt 1 had still not returned PT1S after it was interrupted");
    letStubbornReturn();
    finish(pool);
    assertThat(started).containsExactly("deaf");
  }

  enum Ending {
    FAILURE,
    TIMEOUT_WAITING,
    TIMEOUT_RUNNING
  }

  @ParameterizedTest
  @EnumSource
  void taskThatHaltsItsKeyEndsBeforeTheCallbacksOfThoseBehindIt(Ending ending) {
    ThreadPool pool = pool(onManualTime().threads(1));
    pool.pause();
    TaskBuilder<String> body =
        ending == Ending.FAILURE ? failing(pool, "first", 1) : stubborn(pool, "first");
    Task<String> first = body.key(1).haltKeyOnFailure().timeout(SECOND).submit();
    Task<String> second = named(pool, "second").key(1).submit();
    List<String> calledBack = new CopyOnWriteArrayList<>();
    first.onComplete((result, failure) -> calledBack.add("first, " + second.status()));
    second.onComplete((result, failure) -> calledBack.add("second, " + first.status()));

    if (ending != Ending.TIMEOUT_WAITING) {
      pool.resume();
      awaitStarts(1);
    }
    if (ending != Ending.FAILURE) {
      time.advance(SECOND);
    }

    waitUntil(() -> calledBack.size() == 2);
    assertThat(calledBack).containsExactly("first, CANCELLED", "second, FAILED");
    letStubbornReturn();
  }

  @Test
  void evictedTaskThatHaltsItsKeyEndsBeforeTheCallbacksOfThoseBehindIt() {
    ThreadPool pool =
        busy(builder().threads(1).queueCapacity(2).whenFull(Overflow.discardOldest()));
    Task<String> first = named(pool, "first").key(1).haltKeyOnFailure().submit();
    List<Task.Status> seen = new ArrayList<>();
    named(pool, "second").key(1).submit().onComplete((result, failure) -> seen.add(first.status()));

    pool.execute(NOTHING);

    assertThat(seen).containsExactly(Task.Status.CANCELLED);
  }

  @Test
  void stopEndsACompletableFutureThatHasNoStagesBehindASlowCallback() {
    ThreadPool pool = busy(builder().threads(1));
    Semaphore returns = new Semaphore(0);
    named(pool, "slow").submit().onComplete((result, failure) -> returns.acquireUninterruptibly());
    CompletableFuture<String> future = named(pool, "later").submit().toCompletableFuture();

    try {
      pool.stop(Duration.ZERO);
      assertThat(future).isCancelled();
    } finally {
      returns.release();
    }
  }

  @Test
  void stopAllFromAKeysTaskDoesNotWaitForTheTasksBehindIt() throws Exception {
    PoolManager manager = new PoolManager();
    ThreadPool pool = manager.create("own", name -> pool(builder().threads(4)));
    pool.pause();
    Future<Boolean> caller = pool.task(() -> manager.stopAll(HOUR)).key(1).submit();
    Future<?> behind = pool.task(NOTHING).key(1).submit();

    pool.resume();

    assertThat(resultOf(caller)).isFalse();
    assertThat(behind).isCancelled();
  }
}
