package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** A timeout counts from submission, and a run timeout from each start. */
class TimeoutTest extends TaskOptionsFixture {
  @Test
  void taskThatExpiresInTheQueueNeverStartsAndFreesItsPlace() throws Exception {
    ThreadPool pool = busy(onManualTime().threads(1).queueCapacity(1));
    Task<String> late = named(pool, "late").timeout(SECOND).submit();

    time.advance(SECOND);

    assertFailureOf(late)
        .isInstanceOf(TimeoutException.class)
        .hasMessage("Pool \"test\" ended a task at its timeout of PT1S, while it waited.");
    assertThat(late.status()).isEqualTo(Task.Status.FAILED);
    assertThat(late).isNotCancelled();
    assertThat(pool.getQueue()).isEmpty();
    named(pool, "next").submit();
    finish(pool);
    assertThat(started).containsExactly("next");
  }

  @Test
  void runningTaskIsInterruptedAndItsTimeInTheQueueCounts() {
    ThreadPool pool = busy(onManualTime().threads(1));
    Task<String> task = hanging(pool, "slow").timeout(SECOND).submit();
    time.advance(SECOND.minus(INSTANT));
    release();
    awaitStarts(1);

    time.advance(INSTANT);

    assertFailureOf(task)
        .isInstanceOf(TimeoutException.class)
        .hasMessage("Pool \"test\" ended a task at its timeout of PT1S, while it ran.");
    waitUntil(() -> interrupts.get() == 1);
  }

  @Test
  void taskDoesNotStartAfterItsTimeoutEvenIfTheAlarmIsLate() {
    AtomicLong unannounced = new AtomicLong();
    ThreadPool pool = busy(onManualTime().timeSource(unannounced::get).threads(1));
    Task<String> late = named(pool, "late").timeout(HOUR).submit();

    unannounced.set(HOUR.toNanos());
    release();

    assertFailureOf(late).isInstanceOf(TimeoutException.class);
    assertThat(started).isEmpty();
  }

  @Test
  void runTimeoutLeavesOutTheTimeInTheQueue() {
    ThreadPool pool = busy(onManualTime().threads(1));
    Task<String> task = hanging(pool, "slow").runTimeout(SECOND).submit();
    time.advance(HOUR);
    release();
    awaitStarts(1);
    assertThat(task.status()).isEqualTo(Task.Status.RUNNING);

    time.advance(SECOND);

    assertFailureOf(task)
        .isInstanceOf(TimeoutException.class)
        .hasMessage("Pool \"test\" interrupted attempt 1 of a task at its run timeout of PT1S.");
    waitUntil(() -> interrupts.get() == 1);
  }

  @Test
  void futureFailsOnTimeThoughItsBodyIgnoresTheInterrupt() throws Exception {
    ThreadPool pool = pool(onManualTime().threads(2));
    Task<String> overall = stubborn(pool, "overall").timeout(SECOND).submit();
    Task<String> perRun = stubborn(pool, "per run").runTimeout(SECOND).submit();
    awaitStarts(2);

    time.advance(SECOND);

    assertFailureOf(overall).isInstanceOf(TimeoutException.class);
    assertFailureOf(perRun).isInstanceOf(TimeoutException.class);
    assertThat(pool.getActiveCount()).isEqualTo(2);
    letStubbornReturn();
    finish(pool);
    assertThat(List.of(overall, perRun)).allMatch(task -> task.status() == Task.Status.FAILED);
  }

  @Test
  void eachAttemptGetsTheWholeRunTimeoutAndNoOldInterrupt() {
    ThreadPool pool = pool(onManualTime().threads(1));
    Task<String> task = hanging(pool, "slow").runTimeout(SECOND).retry(atOnce(3)).submit();

    for (int attempt = 1; attempt <= 3; attempt++) {
      awaitStarts(attempt);
      assertThat(interrupts).hasValue(attempt - 1);
      time.advance(SECOND);
    }

    assertFailureOf(task).hasMessageContaining("attempt 3 of a task at its run timeout");
  }

  @Test
  void timeoutEndsABackOffAndHasTheLastFailureAsItsCause() throws Exception {
    ThreadPool pool = pool(onManualTime().threads(1));
    Task<String> task = backingOff(pool, failing(pool, "flaky", 1).timeout(SECOND));

    time.advance(SECOND);

    assertFailureOf(task)
        .isInstanceOf(TimeoutException.class)
        .hasCauseInstanceOf(IOException.class);
    finish(pool);
    assertThat(started).hasSize(1);
  }

  @Test
  void timeoutSpansAllAttemptsAndIsNotRetried() throws Exception {
    ThreadPool pool = pool(onManualTime().threads(1));
    Duration limit = SECOND.plusMillis(500);
    Task<String> task =
        hanging(pool, "slow").timeout(limit).runTimeout(SECOND).retry(atOnce(9)).submit();
    awaitStarts(1);
    time.advance(SECOND);
    awaitStarts(2);

    time.advance(limit.minus(SECOND));

    assertFailureOf(task).hasMessageContaining("its timeout of PT1.5S");
    finish(pool);
    assertThat(started).hasSize(2);
  }

  @Test
  void taskThatEndedInTimeIsLeftAlone() throws Exception {
    ThreadPool pool = pool(onManualTime().threads(1));
    Task<String> quick = named(pool, "quick").timeout(SECOND).runTimeout(SECOND).submit();
    Task<String> next = hanging(pool, "next").timeout(HOUR).submit();
    awaitStarts(2);

    time.advance(HOUR);

    assertFailureOf(next).hasMessageContaining("PT1H");
    assertThat(resultOf(quick)).isEqualTo("quick");
  }

  @Test
  void noInterruptFromATimeoutReachesTheNextTask() throws Exception {
    ThreadPool pool = pool(builder().threads(1).onFailure(failure -> {}));
    for (int i = 0; i < 600; i++) {
      // Lengths around the wheel's tick, so that the body ends just as its alarm goes off.
      long nanos = 1_000L * (i * 7 % 1_500);
      TaskBuilder<?> racer = pool.task(() -> LockSupport.parkNanos(nanos));
      Duration limit = Duration.ofNanos(200_000);
      (i % 2 == 0 ? racer.timeout(limit) : racer.runTimeout(limit)).submit();
      Task<Boolean> next =
          pool.task(
                  () -> {
                    LockSupport.parkNanos(50_000);
                    return Thread.interrupted();
                  })
              .submit();
      assertThat(resultOf(next)).isFalse();
    }
  }

  @Test
  void callbackThatBlocksHoldsUpNoOtherTimeout() {
    ThreadPool pool = busy(onManualTime().threads(1));
    named(pool, "first").timeout(SECOND).submit().onComplete((none, failure) -> blocker().run());
    Task<String> second = named(pool, "second").timeout(HOUR).submit();
    time.advance(SECOND);
    waitUntil(() -> blocked.get() == 2);

    time.advance(HOUR);

    assertFailureOf(second).isInstanceOf(TimeoutException.class);
  }

  @Test
  void timeoutEndsATaskThatWouldHoldUpAShutdown() throws Exception {
    ThreadPool pool = pool(onManualTime().threads(1));
    Task<String> task = hanging(pool, "slow").timeout(SECOND).submit();
    awaitStarts(1);
    pool.shutdown();

    time.advance(SECOND);

    assertFailureOf(task).isInstanceOf(TimeoutException.class);
    finish(pool);
  }

  @Test
  void plainPoolTimesOutByTheRealClock() {
    ThreadPool pool = pool(builder().threads(1));
    Duration limit = Duration.ofMillis(5);
    long start = System.nanoTime();

    Task<?> task = pool.task(() -> pass(new CountDownLatch(1))).timeout(limit).submit();

    assertFailureOf(task).isInstanceOf(TimeoutException.class);
    assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(limit.toNanos());
  }

  @Test
  void longestTimeoutDoesNotWrapAround() throws Exception {
    Duration forever = ChronoUnit.FOREVER.getDuration();
    ThreadPool pool = pool(builder());
    Task<String> task = named(pool, "done").timeout(forever).runTimeout(forever).submit();
    assertThat(resultOf(task)).isEqualTo("done");
  }

  @Test
  void badLimitIsRefusedByName() {
    TaskBuilder<?> task = pool(builder()).task(NOTHING);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> task.timeout(Duration.ZERO))
        .withMessage("timeout: PT0S is not positive");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> task.runTimeout(SECOND.negated()))
        .withMessage("runTimeout: PT-1S is not positive");
    assertThatNullPointerException()
        .isThrownBy(() -> task.timeout(null))
        .withMessage("timeout is null");
    assertThatNullPointerException()
        .isThrownBy(() -> task.runTimeout(null))
        .withMessage("runTimeout is null");
  }

  @Test
  void timeoutsThatShareATimerEachKeepTheirOwnTime() {
    ThreadPool pool = busy(builder().threads(1));
    List<Task<?>> patient = new ArrayList<>();
    List<Task<?>> hasty = new ArrayList<>();
    List<Long> early = new CopyOnWriteArrayList<>();
    for (int i = 0; i < 300; i++) {
      Duration limit = Duration.ofMillis(1 + i * 7 % 40);
      long due = System.nanoTime() + limit.toNanos();
      Task<?> task = named(pool, "hasty").timeout(limit).submit();
      hasty.add(task.onComplete((result, failure) -> early.add(due - System.nanoTime())));
      patient.add(named(pool, "patient").timeout(HOUR).submit());
      named(pool, "cancelled").timeout(HOUR).submit().cancel(false);
    }

    hasty.forEach(task -> assertFailureOf(task).isInstanceOf(TimeoutException.class));

    waitUntil(() -> early.size() == hasty.size());
    assertThat(early).allMatch(nanos -> nanos <= 0);
    assertThat(patient).noneMatch(Task::isDone);
  }

  @Test
  void taskThatEndedIsNotKeptByTheTimerThatItShared() {
    ThreadPool pool = pool(builder().threads(2));
    pool.task(blocker()).timeout(HOUR).submit();
    waitUntilCollected(new WeakReference<>(pool.task(NOTHING).timeout(HOUR).submit()));
    assertThat(pool.isShutdown()).isFalse();
  }

  @Test
  void tasksThatAreHandedBackTimeOutOnTheSameFewThreads() {
    ThreadPool pool = busy(builder().threads(1));
    for (int i = 0; i < 1_000; i++) {
      named(pool, "patient").timeout(HOUR).submit();
    }
    Task<?> last = named(pool, "last").timeout(Duration.ofMillis(1_200)).submit();

    List<Runnable> handedBack = pool.shutdownNow();

    assertFailureOf(last).isInstanceOf(TimeoutException.class);
    assertThat(Thread.activeCount()).isLessThan(500);
    handedBack.forEach(task -> ((Task<?>) task).cancel(false));
  }
}
