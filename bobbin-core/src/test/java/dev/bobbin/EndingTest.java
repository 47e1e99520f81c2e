package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

/** A task with options is ended from outside, while its runner and the pool go on. */
class EndingTest extends TaskOptionsFixture {
  @Test
  void haltStopsTheWholeLineThoughTheBodyReturnsMeanwhile() {
    ThreadPool pool = pool(builder().threads(2));
    Task<String> holder = stubborn(pool, "holder").key("k").haltKeyOnFailure().submit();
    Task<String> second = named(pool, "second").key("k").submit();
    Task<String> third = named(pool, "third").key("k").submit();
    awaitStarts(1);
    Runnable letHolderLeave =
        () -> {
          letStubbornReturn();
          waitUntil(() -> pool.getActiveCount() == 0);
        };
    second.onComplete((result, failure) -> letHolderLeave.run());
    third.onComplete((result, failure) -> letHolderLeave.run());

    holder.cancel(false);

    assertThat(second).isCancelled();
    assertThat(third).isCancelled();
    assertThat(started).containsExactly("holder");
  }

  @Test
  void taskThatBeforeExecuteVetoesPassesItsKeyOn() throws Exception {
    RuntimeException veto = new IllegalStateException();
    CountDownLatch bothQueued = new CountDownLatch(1);
    ThreadPool pool =
        new Scheduler(1, factory) {
          @Override
          protected void beforeExecute(Thread thread, Runnable task) {
            if (started.isEmpty()) {
              started.add("vetoed");
              pass(bothQueued);
              throw veto;
            }
          }
        };
    Task<String> vetoed = named(audited(pool), "first").key("k").submit();
    Task<String> next = named(pool, "next").key("k").submit();

    bothQueued.countDown();

    assertThat(resultOf(next)).isEqualTo("next");
    assertThat(vetoed).isCancelled();
    expectUncaught(veto);
  }

  @Test
  void removedTaskThatIsRunAheadOfItsKeyFails() {
    ThreadPool pool = pool(builder().threads(1));
    stubborn(pool, "holder").key("k").submit();
    Task<String> removed = named(pool, "removed").key("k").submit();
    assertThat(pool.remove(removed)).isTrue();

    removed.run();

    assertFailureOf(removed).hasMessageContaining("has earlier tasks");
  }

  @Test
  void poolIsNotIdleWhileACancelRunsItsCallbacks() throws Exception {
    ThreadPool pool = pool(builder().threads(1));
    pool.pause();
    Task<String> task = named(pool, "task").key("k").submit();
    task.onComplete((result, failure) -> blocker().run());
    inBackground(() -> task.cancel(false));
    waitUntil(() -> blocked.get() == 1);

    assertThat(pool.awaitIdle(Duration.ZERO)).isFalse();

    release();
    assertThat(pool.awaitIdle(HOUR)).isTrue();
  }

  @Test
  void closeDoesNotReturnBeforeTheLastTaskHasTimedOut() throws Exception {
    for (int round = 0; round < 100; round++) {
      ThreadPool pool = pool(builder().threads(1));
      Retry later = Retry.attempts(2).backOff(HOUR, HOUR);
      Future<?> task = failing(pool, "task", 1).retry(later).timeout(Duration.ofMillis(2)).submit();

      pool.close();

      assertThat(task).isDone();
    }
  }

  @Test
  void callbackOfATimeoutMayCloseThePool() {
    ThreadPool pool = pool(onManualTime().threads(1));
    pool.pause();
    named(pool, "late")
        .timeout(SECOND)
        .submit()
        .onComplete((result, failure) -> {
          pool.close();
          started.add("closed");
        });

    time.advance(SECOND);

    waitUntil(() -> started.contains("closed"));
  }

  @Test
  void timeoutOfATaskRunByAHelpedTaskInterruptsThatTaskOnly() throws Exception {
    ThreadPool pool =
        pool(onManualTime().threads(1).helpWhileWaiting().whenFull(Overflow.callerRuns()));
    Task<Boolean> parent =
        pool.task(
                () -> {
                  pool.submit(
                          () -> {
                            pool.setQueueCapacity(0);
                            Task<String> slow = hanging(pool, "slow").timeout(SECOND).submit();
                            assertFailureOf(slow).isInstanceOf(TimeoutException.class);
                          })
                      .get();
                  return Thread.interrupted();
                })
            .submit();
    awaitStarts(1);

    time.advance(SECOND);

    assertThat(resultOf(parent)).as("the parent was interrupted").isFalse();
  }

  @Test
  void busyKeyDoesNotShutOtherTasksOutUnderDiscardOldest() {
    ThreadPool pool =
        pool(builder().threads(1).queueCapacity(1).whenFull(Overflow.discardOldest()));
    stubborn(pool, "holder").key("k").submit();
    Task<String> oldest = named(pool, "oldest").key("k").submit();

    Future<?> newcomer = pool.submit(NOTHING);

    assertThat(oldest).isCancelled();
    assertThat(newcomer).isNotCancelled();
  }

  @Test
  void stopAfterShutdownDoesNotReopenThePool() throws Exception {
    ThreadPool pool = pool(builder().threads(1).whenFull(Overflow.discard()));
    Future<Throwable> refusal =
        pool.submit(() -> {
          blocker().run();
          return catchThrowable(() -> pool.execute(NOTHING));
        });
    pool.shutdown();
    waiting(() -> pool.stop(HOUR));

    release();

    assertThat(resultOf(refusal)).hasMessageContaining("it is shut down");
  }

  @Test
  void executedTaskThatFailsOnASchedulersStopIsReported() {
    RuntimeException failure = new IllegalStateException();
    ThreadPool scheduler = pool(onManualTime().threads(1));
    scheduler.execute(() -> {
      blocker().run();
      throw failure;
    });
    waitUntil(() -> blocked.get() == 1);

    assertThat(scheduler.stop(Duration.ZERO).cancelled()).hasSize(1);

    expectUncaught(failure);
  }

  @Test
  void executedTaskReportsItsLastFailureAtOnce() {
    ThreadPool pool = busy(builder().threads(1));
    failing(pool, "task", 2).retry(atOnce(2).on(IOException.class)).execute();
    failing(pool, "other", 2).retry(atOnce(2).on(TimeoutException.class)).execute();

    release();

    waitUntil(() -> uncaught.size() == 2);
    assertThat(uncaught).map(Throwable::getMessage).containsExactly("attempt 2", "attempt 1");
    uncaught.clear();
  }

  @Test
  void producerCanWaitForItsKeyToCatchUp() throws Exception {
    ThreadPool pool = pool(builder().threads(2));
    stubborn(pool, "holder").key("k").submit();
    Task<String> second = named(pool, "second").key("k").submit();
    KeyedTasks tasks = pool.tasksOf("k");
    assertThat(tasks.awaitFewerThan(2, Duration.ZERO)).isFalse();
    Caller<Boolean> producer = waiting(() -> tasks.awaitFewerThan(2, HOUR));

    second.cancel(false);

    assertThat(producer.result()).isTrue();
  }

  @Test
  void interruptedReaderOfMapStopsThoughResultsAreReady() throws Exception {
    ThreadPool pool = pool(builder().threads(1));
    try (Results<Integer> results = pool.map(List.of(1, 2, 3), item -> item)) {
      var reader = results.iterator();
      reader.next();
      pool.awaitIdle(HOUR);

      Thread.currentThread().interrupt();

      assertThat(catchThrowable(reader::hasNext)).isInstanceOf(CancellationException.class);
      assertThat(Thread.interrupted()).isTrue();
    }
  }
}
