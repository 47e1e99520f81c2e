package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PauseTest extends PoolFixture {
  private static final Duration DAY = Duration.ofDays(1);

  /** Time for a wrong start to show. A slow machine can only hide one, never invent one. */
  private static final Duration MOMENT = Duration.ofMillis(20);

  private final List<Integer> ran = new CopyOnWriteArrayList<>();
  private final ManualTime time = new ManualTime();

  @Test
  void runningTaskFinishesAndQueuedOnesWaitForResume() throws Exception {
    ThreadPool pool = pool(builder().threads(1));
    Future<?> running = pool.submit(blocker());
    waitUntil(() -> blocked.get() == 1);
    pool.execute(note(1));
    pool.pause();
    pool.pause();
    pool.execute(note(2));

    release();
    running.get();

    assertThat(pool.isPaused()).isTrue();
    assertHeldUntilResume(pool, 1, 2);
    assertThat(pool.isPaused()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void resumeGivesEveryQueuedTaskAThread(boolean prestarted) throws Exception {
    ThreadPool pool = pool(prestarted ? builder().threads(4).prestart() : builder().threads(0, 4));
    pool.pause();
    IntStream.range(0, 4).forEach(each -> pool.execute(blocker()));
    assertThat(pool.awaitIdle(MOMENT)).isFalse();
    assertThat(blocked).hasValue(0);

    pool.resume();

    waitUntil(() -> blocked.get() == 4);
  }

  @Test
  void keysAndPrioritiesDecideTheOrderAfterAPause() throws Exception {
    ThreadPool pool = paused(builder());
    pool.task(note(2)).key("k").priority(Priority.LOW).submit();
    pool.task(note(3)).key("k").priority(Priority.HIGH).submit();
    pool.task(note(1)).priority(Priority.HIGH).submit();

    assertHeldUntilResume(pool, 1, 2, 3);
  }

  @Test
  void timersAndTimeoutsComeDueDuringAPause() throws Exception {
    Scheduler scheduler = (Scheduler) paused(scheduler());
    scheduler.schedule(note(1), DAY);
    Task<?> late = scheduler.task(note(2)).timeout(DAY).submit();

    time.advance(DAY);

    assertThatThrownBy(late::get).hasCauseInstanceOf(TimeoutException.class);
    assertHeldUntilResume(scheduler, 1);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void pausedPoolKeepsItsExactBound(int capacity) {
    assertThat(fill(paused(builder().queueCapacity(capacity)))).isEqualTo(1 + capacity);
  }

  @Test
  void blockedSubmitterGetsInAfterResume() throws Exception {
    ThreadPool pool = paused(builder().queueCapacity(0).whenFull(Overflow.block()));
    pool.execute(note(1));
    Caller<Future<?>> submitter = waiting(() -> pool.submit(note(2)));

    pool.resume();

    submitter.result().get();
    assertThat(ran).containsExactly(1, 2);
  }

  @Test
  void discardOldestStillMakesRoom() throws Exception {
    ThreadPool pool = paused(builder().queueCapacity(1).whenFull(Overflow.discardOldest()));
    IntStream.rangeClosed(1, 3).forEach(number -> pool.execute(note(number)));

    assertHeldUntilResume(pool, 2, 3);
  }

  @Test
  void shutdownAndStopAreNotBlockedByAPause() {
    List<Consumer<ThreadPool>> endings = List.of(ThreadPool::close, pool -> pool.stop(DAY));
    for (Consumer<ThreadPool> ending : endings) {
      for (ThreadPool pool : List.of(paused(builder()), paused(scheduler()))) {
        Future<?> queued = pool.submit(NOTHING);
        ending.accept(pool);
        assertThat(queued).isDone().isNotCancelled();
      }
    }
  }

  @Test
  void abruptEndsStartNothingThatAPauseHeld() {
    ThreadPool handsBack = paused(builder().prestart());
    ThreadPool cancels = paused(builder().prestart());
    Runnable task = note(1);
    handsBack.execute(task);
    cancels.execute(task);

    assertThat(handsBack.shutdownNow()).containsExactly(task);
    assertThat(cancels.stopAfterRunning(DAY).cancelled()).containsExactly(task);
    assertThat(ran).isEmpty();
  }

  @Test
  void pauseAfterShutdownHoldsNothing() {
    ThreadPool pool = pool(builder().threads(1));
    occupy(pool, 1);
    pool.execute(note(1));
    pool.shutdown();

    pool.pause();
    release();

    waitUntil(pool::isTerminated);
    assertThat(ran).containsExactly(1);
  }

  @Test
  void idleWaitsForFollowUpsAndCallbacks() throws Exception {
    ThreadPool pool = pool(builder().threads(2));
    pool.pause();
    pool.task(() -> pool.execute(note(1)))
        .submit()
        .onComplete((result, failure) -> {
          blocker().run();
          pool.execute(note(2));
        });
    pool.resume();
    waitUntil(() -> blocked.get() == 1 && ran.size() == 1);
    assertThat(pool.awaitIdle(MOMENT)).isFalse();

    release();

    assertThat(pool.awaitIdle(DAY)).isTrue();
    assertThat(ran).containsExactly(1, 2);
  }

  @Test
  void idleWaitsForTheCallbackOfATaskThatTimedOut() throws Exception {
    ThreadPool pool = paused(scheduler());
    pool.task(NOTHING).timeout(DAY).submit().onComplete((result, failure) -> blocker().run());
    time.advance(DAY);
    waitUntil(() -> blocked.get() == 1);
    assertThat(pool.awaitIdle(MOMENT)).isFalse();

    release();

    assertThat(pool.awaitIdle(DAY)).isTrue();
  }

  @Test
  void taskThatBacksOffOrWaitsOnAKeyIsNotIdle() throws Exception {
    ThreadPool pool = pool(builder().threads(1));
    Retry tomorrow = Retry.attempts(2).backOff(DAY, DAY);
    Task<?> first = pool.task(throwing(new RuntimeException())).key("k").retry(tomorrow).submit();
    pool.task(note(1)).key("k").submit();
    pool.submit(NOTHING).get();
    assertThat(pool.awaitIdle(MOMENT)).isFalse();

    first.cancel(false);

    assertThat(pool.awaitIdle(DAY)).isTrue();
    assertThat(ran).containsExactly(1);
  }

  @Test
  void removingTheLastTaskWakesEveryWaiter() throws Exception {
    ThreadPool pool = paused(builder());
    pool.execute(NOTHING);
    Caller<Boolean> first = waiting(() -> pool.awaitIdle(DAY));
    Caller<Boolean> second = waiting(() -> pool.awaitIdle(DAY));
    assertThat(pool.awaitIdle(MOMENT)).isFalse();

    assertThat(pool.remove(NOTHING)).isTrue();

    assertThat(List.of(first.result(), second.result())).containsOnly(true);
  }

  @Test
  void timerThatIsNotDueLeavesTheSchedulerIdle() throws Exception {
    Scheduler scheduler = audited(scheduler().build());
    scheduler.scheduleAtFixedRate(note(1), DAY, DAY);
    assertThat(scheduler.awaitIdle(Duration.ZERO)).isTrue();

    time.advance(DAY);

    assertThat(scheduler.awaitIdle(DAY)).isTrue();
    assertThat(ran).containsExactly(1);
  }

  @Test
  void waitForIdleCanBeInterrupted() {
    ThreadPool pool = pool(builder());
    occupy(pool, 1);
    Caller<Boolean> waiter = waiting(() -> pool.awaitIdle(DAY));

    waiter.thread().interrupt();

    assertThat(waiter.failure()).isInstanceOf(InterruptedException.class);
  }

  @Test
  void misuseIsRefusedWithAReason() {
    ThreadPool pool = pool(builder());
    assertThatThrownBy(() -> pool.awaitIdle(null)).hasMessage("timeout is null");
    assertThatThrownBy(pool.submit(() -> pool.awaitIdle(DAY))::get)
        .cause()
        .hasMessage("Pool \"test\" is never idle while its own task waits for that.");

    ThreadPool onUsersQueue = (ThreadPool) pool(Kind.USER_QUEUE, 1, 1, 1);
    assertThatThrownBy(onUsersQueue::pause)
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessageContaining("pause");
    assertThatThrownBy(() -> onUsersQueue.awaitIdle(DAY))
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessageContaining("awaitIdle");
  }

  private void assertHeldUntilResume(ThreadPool pool, Integer... order) throws Exception {
    assertThat(pool.awaitIdle(MOMENT)).isFalse();
    assertThat(ran).isEmpty();
    pool.resume();
    assertThat(pool.awaitIdle(DAY)).isTrue();
    assertThat(ran).containsExactly(order);
  }

  private Runnable note(int number) {
    return () -> ran.add(number);
  }

  private SchedulerBuilder scheduler() {
    return Scheduler.builder("test").threadFactory(factory).timeSource(time);
  }

  private ThreadPool paused(ThreadPoolBuilder builder) {
    ThreadPool pool = pool(builder.threads(1));
    pool.pause();
    return pool;
  }

  @Test
  void schedulerIsNotIdleWhileRunsAreOverdue() throws Exception {
    ManualTime time = new ManualTime();
    Scheduler scheduler = audited(Scheduler.builder("test").threads(2).timeSource(time).build());
    AtomicInteger runs = new AtomicInteger();
    scheduler.scheduleAtFixedRate(
        runs::incrementAndGet, Duration.ofSeconds(1), Duration.ofSeconds(1));

    for (int round = 1; round <= 1_000; round++) {
      time.advance(Duration.ofSeconds(10));

      assertThat(scheduler.awaitIdle(Duration.ofMinutes(1))).isTrue();
      assertThat(runs).hasValue(10 * round);
    }
  }
}
