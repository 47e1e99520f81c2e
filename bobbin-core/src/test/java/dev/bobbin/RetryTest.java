package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A task that fails is tried again, as often and as late as its user asked. */
class RetryTest extends TaskOptionsFixture {
  @Test
  void firstSuccessEndsTheAttemptsAndNothingIsReported() throws Exception {
    ThreadPool pool = pool(builder());
    Retry briefly = Retry.attempts(5).backOff(Duration.ofMillis(1), Duration.ofMillis(2));

    assertThat(resultOf(failing(pool, "flaky", 2).retry(briefly).submit())).isEqualTo("flaky");

    finish(pool);
    assertThat(started).hasSize(3);
    assertThat(logged).noneMatch(line -> line.getThrown() instanceof IOException);
  }

  @Test
  void lastFailureEndsTheTaskAndIsTheOnlyOneReported() throws Exception {
    List<Throwable> reported = new CopyOnWriteArrayList<>();
    ThreadPool pool = pool(builder().onFailure(reported::add));

    Task<String> task = failing(pool, "broken", 9).retry(atOnce(3)).submit();

    assertFailureOf(task).isInstanceOf(IOException.class).hasMessage("attempt 3");
    finish(pool);
    assertThat(reported).extracting(Throwable::getMessage).containsExactly("attempt 3");
  }

  @Test
  void failureThatDoesNotPassTheTestIsFinal() {
    Retry onlyTheFirst = atOnce(9).when(failure -> failure.getMessage().equals("attempt 1"));
    assertFailureOf(failing(pool(builder()), "broken", 9).retry(onlyTheFirst).submit())
        .hasMessage("attempt 2");
  }

  static List<Throwable> notRetried() {
    return List.of(new InterruptedException(), new AssertionError());
  }

  @ParameterizedTest
  @MethodSource("notRetried")
  void errorsAndInterruptsAreNotRetriedByDefault(Throwable failure) {
    TaskBuilder<?> task =
        pool(builder())
            .task(() -> {
              started.add("once");
              if (failure instanceof Exception exception) {
                throw exception;
              }
              throw (Error) failure;
            });

    assertFailureOf(task.retry(atOnce(3)).submit()).isSameAs(failure);
    assertThat(started).hasSize(1);
  }

  @Test
  void testThatThrowsIsLoggedAndTheTaskKeepsItsOwnFailure() {
    RuntimeException bug = new IllegalStateException();
    Retry broken =
        atOnce(3)
            .when(failure -> {
              throw bug;
            });

    assertFailureOf(failing(pool(builder()), "flaky", 1).retry(broken).submit())
        .hasMessage("attempt 1");
    assertThat(timesLogged(bug)).isOne();
  }

  @Test
  void backOffDoublesUpToItsLongestAndIsAtLeastHalfOfThat() throws Exception {
    ThreadPool pool = pool(onManualTime().threads(1));
    Retry retry = Retry.attempts(6).backOff(SECOND, Duration.ofSeconds(5));
    Task<String> task = failing(pool, "flaky", 5).retry(retry).submit();

    int attempts = 0;
    for (int seconds : new int[] {1, 2, 4, 5, 5}) {
      Duration half = Duration.ofSeconds(seconds).dividedBy(2);
      awaitStarts(++attempts);
      flush(pool);
      time.advance(half.minus(INSTANT));
      flush(pool);
      assertThat(started).hasSize(attempts);
      time.advance(half.plus(INSTANT));
    }

    assertThat(resultOf(task)).isEqualTo("flaky");
  }

  @Test
  void tasksThatFailedTogetherComeBackApart() throws Exception {
    ThreadPool pool = pool(onManualTime().threads(1));
    List<Task<String>> tasks =
        Stream.generate(() -> failing(pool, "flaky", 1))
            .limit(100)
            .map(task -> task.retry(Retry.attempts(2).backOff(HOUR, HOUR)).submit())
            .toList();
    waitUntil(() -> started.size() == 100);
    flush(pool);

    time.advance(Duration.ofMinutes(45));

    waitUntil(() -> tasks.stream().anyMatch(Task::isDone));
    flush(pool);
    assertThat(tasks).anyMatch(task -> !task.isDone());
  }

  @Test
  void taskThatBacksOffHoldsNoThreadAndCountsAsQueued() throws Exception {
    ThreadPool pool = pool(builder().threads(1).queueCapacity(3));
    Task<String> task = backingOff(pool, failing(pool, "flaky", 1));
    waitUntil(() -> pool.getActiveCount() == 0);

    try {
      assertThat(task.status()).isEqualTo(Task.Status.QUEUED);
      assertThat(pool.getQueue()).containsExactly(task);
      assertThat(fill(pool)).isEqualTo(3);
    } finally {
      task.cancel(false);
    }
  }

  @Test
  void acceptedTaskIsRetriedEvenIfThePoolIsFullByThen() throws Exception {
    ThreadPool pool = pool(onManualTime().threads(1).queueCapacity(3));
    Task<String> task = backingOff(pool, failing(pool, "flaky", 1));
    fill(pool);

    time.advance(HOUR);
    release();

    assertThat(resultOf(task)).isEqualTo("flaky");
  }

  @Test
  void cancelEndsABackOff() throws Exception {
    ThreadPool pool = pool(onManualTime().threads(1));
    Task<String> task = backingOff(pool, failing(pool, "flaky", 1));

    assertThat(task.cancel(false)).isTrue();

    finish(pool);
    assertThat(started).hasSize(1);
  }

  @Test
  void cancelledAttemptIsNotRetried() throws Exception {
    ThreadPool pool = pool(builder());
    Task<?> task =
        pool.task(
                () -> {
                  started.add("attempt");
                  blocker().run();
                  throw new IOException("interrupted");
                })
            .retry(atOnce(3))
            .submit();
    awaitStarts(1);

    task.cancel(true);

    finish(pool);
    assertThat(started).hasSize(1);
  }

  @Test
  void shutdownWaitsForTheRemainingAttempts() throws Exception {
    ThreadPool pool = pool(onManualTime().threads(0, 1).keepAlive(Duration.ofMillis(1)));
    Task<String> task = backingOff(pool, failing(pool, "flaky", 1));

    pool.shutdown();
    assertThat(pool.isTerminated()).isFalse();
    time.advance(HOUR);

    assertThat(resultOf(task)).isEqualTo("flaky");
  }

  @Test
  void shutdownNowHandsBackATaskThatBacksOff() throws Exception {
    ThreadPool pool = pool(builder().threads(1));
    Task<String> task = backingOff(pool, failing(pool, "flaky", 1));

    assertThat(pool.shutdownNow()).containsExactly(task);

    finish(pool);
    assertThat(task).isNotDone();
    task.run();
    assertThat(resultOf(task)).isEqualTo("flaky");
  }

  @Test
  void attemptThatFailsAfterShutdownNowEndsTheTask() {
    ThreadPool pool = pool(builder());
    Semaphore mayFail = new Semaphore(0);
    Task<?> task =
        pool.task(
                () -> {
                  started.add("attempt");
                  mayFail.acquireUninterruptibly();
                  throw new IOException("too late");
                })
            .retry(atOnce(3))
            .submit();
    awaitStarts(1);

    pool.shutdownNow();
    mayFail.release();

    assertFailureOf(task).hasMessage("too late");
    assertThat(started).hasSize(1);
  }

  @Test
  void policyIsAValue() throws Exception {
    ThreadPool pool = pool(builder());
    Retry twice = atOnce(2);
    twice.when(failure -> false);
    twice.backOff(HOUR, HOUR);

    assertThat(resultOf(failing(pool, "one", 1).retry(twice).submit())).isEqualTo("one");
    assertThat(resultOf(failing(pool, "two", 1).retry(twice).submit())).isEqualTo("two");
  }

  @Test
  void badPolicyIsRefusedByName() {
    Retry retry = Retry.attempts(1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Retry.attempts(0))
        .withMessage("attempts: 0 is less than 1");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> retry.backOff(SECOND.negated(), HOUR))
        .withMessage("backOff: first delay PT-1S is negative");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> retry.backOff(HOUR, SECOND))
        .withMessage("backOff: first delay PT1H exceeds longest PT1S");
    assertThatNullPointerException()
        .isThrownBy(() -> retry.backOff(null, HOUR))
        .withMessage("backOff: first is null");
    assertThatNullPointerException()
        .isThrownBy(() -> retry.backOff(HOUR, null))
        .withMessage("backOff: longest is null");
    assertThatNullPointerException()
        .isThrownBy(() -> retry.when(null))
        .withMessage("when: test is null");
    assertThatNullPointerException()
        .isThrownBy(() -> pool(builder()).task(NOTHING).retry(null))
        .withMessage("retry is null");
  }
}
