package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** {@code maxQueueWait} and {@code queueTimeout}. {@code StartRateTest} has the estimate itself. */
class QueueWaitTest extends TaskOptionsFixture {
  private static final Duration SHORT = Duration.ofMillis(10);

  private ThreadPoolBuilder impatient() {
    return builder().threads(1).maxQueueWait(SHORT);
  }

  /**
   * Offers tasks, past the overflow policy, until the pool has been stalled for its whole limit.
   */
  private static void untilStalled(ThreadPool pool) {
    waitUntil(() -> !pool.getQueue().offer(NOTHING));
    long since = System.nanoTime();
    waitUntil(() -> System.nanoTime() - since > SHORT.toNanos());
  }

  /** Queues a task even if the test has been so slow that the pool is stalled already. */
  private static Future<?> queueFirst(ThreadPool pool, Runnable body) {
    FutureTask<?> task = new FutureTask<>(body, null);
    assertThat(pool.parts().scope().dispatcher().offerIfRoom(task)).isTrue();
    return task;
  }

  @Test
  void stalledPoolRefusesAndGivesTheExpectedWait() {
    ThreadPool pool = busy(impatient());
    untilStalled(pool);

    assertThatThrownBy(() -> pool.execute(NOTHING))
        .isInstanceOf(RejectedExecutionException.class)
        .hasMessageMatching(
            "Pool \"test\" refused a task: it would wait about PT.+S, and maxQueueWait is PT0.01S. .*");
    assertThat(pool.diagnose()).endsWith("1 task was refused in the last minute");
  }

  @Test
  void poolThatHungWithAnEmptyQueueRefusesABurst() {
    ThreadPool pool = busy(impatient());
    long since = System.nanoTime();
    waitUntil(() -> System.nanoTime() - since > 20 * SHORT.toNanos());

    assertThat(fill(pool)).isZero();
  }

  @Test
  void acceptedTasksAllRunAndThePoolRecovers() throws Exception {
    ThreadPool pool = busy(impatient());
    Future<?> first = queueFirst(pool, NOTHING);
    untilStalled(pool);

    release();

    assertThat(first).succeedsWithin(HOUR);
    assertThat(pool.awaitIdle(HOUR)).isTrue();
    assertThat(resultOf(named(pool, "later").submit())).isEqualTo("later");
  }

  @Test
  void taskThatCanStartNowIsNeverRefused() {
    ThreadPool pool = pool(builder().threads(0, 20).maxQueueWait(INSTANT));

    occupy(pool, 20);

    assertThat(pool.stats().refused()).isZero();
  }

  @Test
  void poolThatQueuesFirstGrowsBeforeItRefuses() {
    ThreadPool pool = pool(impatient().threads(1, 3).growth(Growth.QUEUE_FIRST));

    waitUntil(() -> !pool.getQueue().offer(blocker()));

    assertThat(pool.getPoolSize()).isEqualTo(3);
  }

  @Test
  void harmlessBurstOnAQuietPoolIsAccepted() throws Exception {
    ThreadPool pool = pool(builder().threads(2).maxQueueWait(Duration.ofMinutes(5)));

    IntStream.range(0, 50_000).forEach(_ -> pool.execute(NOTHING));

    finish(pool);
    assertThat(pool.getCompletedTaskCount()).isEqualTo(50_000);
  }

  @Test
  void discardOldestMakesWay() {
    ThreadPool pool = busy(impatient().whenFull(Overflow.discardOldest()));
    Future<?> oldest = queueFirst(pool, NOTHING);
    untilStalled(pool);
    int waiting = pool.getQueue().size();

    Task<String> newest = named(pool, "newest").submit();

    assertThat(oldest).isCancelled();
    assertThat(pool.getQueue()).hasSize(waiting).contains(newest);
  }

  @Test
  void blockedSubmitterGetsInWhenThePoolMovesAgain() throws Exception {
    ThreadPool pool = busy(impatient().whenFull(Overflow.block()));
    untilStalled(pool);
    Caller<Task<String>> caller = waiting(() -> named(pool, "blocked").submit());

    release();

    assertThat(resultOf(caller.result())).isEqualTo("blocked");
  }

  @Test
  void growAddsOneThreadAndThenRefuses() {
    ThreadPool pool = busy(impatient().whenFull(Overflow.grow(2, 1_000_000)));
    queueFirst(pool, blocker());
    untilStalled(pool);

    pool.execute(blocker());

    waitUntil(() -> blocked.get() == 2);
    untilStalled(pool);
    assertThatThrownBy(() -> pool.execute(NOTHING)).hasMessageContaining("maxQueueWait");
    assertThat(pool.getQueueCapacity()).isEqualTo(100_000);
  }

  private ThreadPool tenASecondWithTwoSecondsToWait() {
    ThreadPool pool =
        pool(onManualTime().threads(2).rateLimit(10, SECOND).maxQueueWait(Duration.ofSeconds(2)));
    for (int task = 0; task < 10; task++) {
      pool.submit(NOTHING);
    }
    waitUntil(() -> pool.getCompletedTaskCount() == 10);
    return pool;
  }

  private static int acceptedOf(TaskBuilder<?> task) {
    for (int accepted = 0; ; accepted++) {
      try {
        task.submit();
      } catch (RejectedExecutionException refused) {
        return accepted;
      }
    }
  }

  @Test
  void rateLimitAndPriorityDecideWhoIsAhead() {
    ThreadPool pool = tenASecondWithTwoSecondsToWait();

    assertThat(acceptedOf(pool.task(NOTHING))).isEqualTo(20);
    assertThat(acceptedOf(pool.task(NOTHING).priority(Priority.LOW))).isZero();
    assertThat(acceptedOf(pool.task(NOTHING).priority(Priority.HIGH))).isEqualTo(20);
    pool.removeRateLimit();
  }

  @Test
  void quietGroupGetsInBesideOneThatIsRefused() {
    ThreadPool pool = tenASecondWithTwoSecondsToWait();

    assertThat(acceptedOf(pool.task(NOTHING).group("busy"))).isEqualTo(20);
    assertThat(acceptedOf(pool.task(NOTHING).group("quiet"))).isEqualTo(10);
    pool.removeRateLimit();
  }

  @Test
  void groupThatIsStalledAtItsLimitIsRefusedBesideIdleThreads() throws Exception {
    ThreadPool pool = pool(impatient().threads(4).groupLimits(1, 100_000));
    pool.task(blocker()).group("stalled").submit();

    waitUntil(() -> catchThrowable(pool.task(NOTHING).group("stalled")::submit) != null);

    assertThat(resultOf(named(pool, "other").group("other").submit())).isEqualTo("other");
  }

  @Test
  void tasksThatTheirGroupsLimitHoldsBackAreAheadToo() {
    ThreadPool pool =
        pool(
            onManualTime()
                .threads(2)
                .rateLimit(10, SECOND)
                .groupLimits(1, 1_000)
                .maxQueueWait(Duration.ofSeconds(2)));
    IntStream.range(0, 10).forEach(_ -> pool.submit(NOTHING));
    waitUntil(() -> pool.getCompletedTaskCount() == 10);

    assertThat(acceptedOf(pool.task(NOTHING).group("g"))).isEqualTo(20);
    pool.removeRateLimit();
  }

  @Test
  void tasksWithNoGroupDropOnlyTheirOwn() {
    ThreadPool pool = tenASecondWithTwoSecondsToWait();
    pool.setRejectedExecutionHandler(Overflow.discardOldest());
    Task<String> quiet = named(pool, "quiet").group("quiet").submit();

    IntStream.range(0, 100).forEach(_ -> pool.execute(NOTHING));

    assertThat(quiet).isNotDone();
    assertThat(pool.stats().dropped()).isEqualTo(81);
    pool.removeRateLimit();
  }

  @Test
  void submittersThatWaitForTimeKeepNoPlaceFromAGroup() {
    ThreadPool pool = tenASecondWithTwoSecondsToWait();
    pool.setQueueCapacity(20);
    assertThat(acceptedOf(pool.task(NOTHING))).isEqualTo(20);
    pool.setRejectedExecutionHandler(Overflow.block());
    IntStream.range(0, 3).forEach(_ -> waiting(() -> pool.submit(NOTHING)));

    assertThat(named(pool, "quiet").group("quiet").submit()).isNotDone();
    pool.removeRateLimit();
  }

  @Test
  void timeoutRunsWhileItsSubmitterWaitsForTime() throws Exception {
    ThreadPool pool = tenASecondWithTwoSecondsToWait();
    acceptedOf(pool.task(NOTHING));
    pool.setRejectedExecutionHandler(Overflow.block());
    Caller<Task<String>> caller = waiting(() -> named(pool, "late").queueTimeout(INSTANT).submit());

    time.advance(INSTANT);

    assertFailureOf(caller.result()).isInstanceOf(TimeoutException.class);
    pool.removeRateLimit();
  }

  // queueTimeout

  @Test
  void taskThatHasNotStartedInTimeFailsAndFreesItsPlace() {
    ThreadPool pool = busy(onManualTime().threads(1).queueCapacity(1));
    Task<String> task =
        named(pool, "late").name("invoice 17").group("g").queueTimeout(SECOND).submit();

    time.advance(SECOND);

    assertFailureOf(task)
        .isInstanceOf(TimeoutException.class)
        .hasMessage(
            "Pool \"test\" ended task \"invoice 17\" at its queue timeout of PT1S, while it waited.");
    assertThat(fill(pool)).isOne();
    assertThat(pool.stats().timedOut()).isOne();
    assertThat(started).isEmpty();
  }

  @Test
  void taskThatHasStartedIsLeftAlone() throws Exception {
    ThreadPool pool = pool(onManualTime().threads(1));
    Task<String> retried = backingOff(pool, failing(pool, "retried", 1).queueTimeout(SECOND));
    Task<String> running = stubborn(pool, "running").queueTimeout(SECOND).submit();
    awaitStarts(2);

    time.advance(HOUR);
    letStubbornReturn();

    assertThat(resultOf(running)).isEqualTo("running");
    assertThat(resultOf(retried)).isEqualTo("retried");
  }

  @Test
  void overallTimeoutStillAppliesAfterTheStart() {
    ThreadPool pool = pool(onManualTime().threads(1));
    Task<String> task = hanging(pool, "slow").queueTimeout(SECOND).timeout(HOUR).submit();
    awaitStarts(1);

    time.advance(HOUR);

    assertFailureOf(task).hasMessageContaining("timeout of PT1H, while it ran");
  }

  @Test
  void blockedSubmitterGivesUpAtTheQueueTimeout() throws Exception {
    ThreadPool pool = busy(onManualTime().threads(1).queueCapacity(0).whenFull(Overflow.block()));
    Caller<Task<String>> caller = waiting(() -> named(pool, "late").queueTimeout(SECOND).submit());

    time.advance(SECOND);

    assertFailureOf(caller.result()).isInstanceOf(TimeoutException.class);
  }

  @Test
  void badValuesAreRefusedByName() {
    assertThatThrownBy(() -> builder().maxQueueWait(Duration.ZERO))
        .hasMessage("maxQueueWait: PT0S is not positive");
    assertThatThrownBy(() -> pool(builder()).task(NOTHING).queueTimeout(SECOND.negated()))
        .hasMessage("queueTimeout: PT-1S is not positive");
  }
}
