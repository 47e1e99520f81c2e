package dev.bobbin;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class StopTest extends PoolFixture {
  private static final Duration DAY = Duration.ofDays(1);

  enum Subject {
    OWN_QUEUE,
    WITH_CONTEXT,
    USER_QUEUE,
    SCHEDULER
  }

  private final RuntimeException failure = new IllegalStateException("broken");
  private final ManualTime time = new ManualTime();

  @ParameterizedTest
  @EnumSource
  void refusesNewWorkAndReportsWhatFinishedAndFailed(Subject subject) throws Exception {
    ThreadPool pool = busy(subject);
    RuntimeException executed = new IllegalStateException("executed");
    pool.submit(NOTHING);
    pool.submit(throwing(failure));
    pool.execute(throwing(executed));
    Caller<StopReport> stop = stopping(pool);

    assertThatThrownBy(() -> pool.execute(NOTHING)).isInstanceOf(RejectedExecutionException.class);
    release();

    assertThat(stop.result())
        .hasToString(
            "Pool \"%s\" stopped: 2 finished, 2 failed, 0 cancelled, 0 handed back, 0 stuck",
            pool.name());
    assertThat(stop.result().failed()).containsExactly(failure, executed);
    assertThat(stop.result().endedInTime()).isTrue();
    assertThat(pool.isTerminated()).isTrue();
    expectUncaught(executed);
  }

  @ParameterizedTest
  @EnumSource
  void atTheDeadlineTheRestIsInterruptedOrCancelled(Subject subject) {
    ThreadPool pool = oneThread(subject);
    Future<?> running = pool.submit(blocker());
    waitUntil(() -> blocked.get() == 1);
    Future<?> queued = pool.submit(NOTHING);
    Runnable executed = throwing(failure);
    pool.execute(executed);

    StopReport report = pool.stop(Duration.ZERO);

    assertThat(report.endedInTime()).isFalse();
    assertThat(report.cancelled())
        .containsExactlyInAnyOrder((Runnable) running, (Runnable) queued, executed);
    assertThat(report.finished()).isZero();
    assertThat(List.of(running, queued)).allMatch(Future::isCancelled);
    waitUntil(pool::isTerminated);
  }

  @ParameterizedTest
  @EnumSource
  void everyThreadThatWaitsOnAQueuedTaskReturns(Subject subject) throws Exception {
    ThreadPool pool = busy(subject);
    List<Callable<Integer>> two = List.of(() -> 1, () -> 2);
    Caller<?> get = waiting(pool.submit(NOTHING)::get);
    Caller<List<Future<Integer>>> all = waiting(() -> pool.invokeAll(two));
    Caller<?> any = waiting(() -> pool.invokeAny(two));
    waitUntil(() -> pool.getQueue().size() == 5);

    pool.stop(Duration.ZERO);

    assertThat(get.failure()).isInstanceOf(CancellationException.class);
    assertThat(all.result()).hasSize(2).allMatch(Future::isCancelled);
    assertThat(any.failure()).isInstanceOf(ExecutionException.class);
  }

  @ParameterizedTest
  @EnumSource
  void followUpsAreAcceptedDuringTheGracePeriod(Subject subject) throws Exception {
    ThreadPool pool = busy(subject);
    pool.execute(() -> pool.submit(() -> pool.execute(NOTHING)));
    Caller<StopReport> stop = stopping(pool);

    release();

    assertThat(stop.result().finished()).isEqualTo(4);
  }

  @ParameterizedTest
  @EnumSource
  void followUpIsRefusedOnceTheGracePeriodHasEnded(Subject subject) {
    ThreadPool pool = oneThread(subject);
    CompletableFuture<Throwable> refusal = new CompletableFuture<>();
    pool.execute(() -> {
      blocker().run();
      refusal.complete(catchThrowable(() -> pool.execute(NOTHING)));
    });
    waitUntil(() -> blocked.get() == 1);

    pool.stop(Duration.ZERO);

    assertThat(refusal.join()).isInstanceOf(RejectedExecutionException.class);
  }

  @ParameterizedTest
  @EnumSource(names = {"OWN_QUEUE", "USER_QUEUE", "SCHEDULER"})
  void taskCanWaitForItsFollowUpOnAnotherThread(Subject subject) throws Exception {
    ThreadPool pool = oneThread(subject);
    pool.resize(2, 2);
    pool.prestartAllCoreThreads();
    Future<Integer> parent =
        pool.submit(() -> {
          blocker().run();
          return pool.submit(() -> 1).get(30, SECONDS);
        });
    Caller<StopReport> stop = stopping(pool);

    release();

    assertThat(parent.get()).isOne();
    assertThat(stop.result().finished()).isEqualTo(2);
  }

  @ParameterizedTest
  @EnumSource
  void stopAfterRunningStartsNothingMore(Subject subject) throws Exception {
    ThreadPool pool = oneThread(subject);
    Future<Throwable> running =
        pool.submit(() -> {
          blocker().run();
          return catchThrowable(() -> pool.execute(NOTHING));
        });
    waitUntil(() -> blocked.get() == 1);
    Future<?> queued = pool.submit(NOTHING);
    Caller<StopReport> stop = inBackground(() -> pool.stopAfterRunning(DAY));

    waitUntil(queued::isCancelled);
    release();

    assertThat(running.get()).isInstanceOf(RejectedExecutionException.class);
    assertThat(stop.result().cancelled()).containsExactly((Runnable) queued);
    assertThat(stop.result().finished()).isOne();
    assertThat(stop.result().endedInTime()).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void queuedStageIsHandedBackForTheCallerToRun(Subject subject) {
    ThreadPool pool = busy(subject);
    CompletableFuture<Integer> stage = CompletableFuture.supplyAsync(() -> 1, pool);

    pool.stop(Duration.ZERO).handedBack().forEach(Runnable::run);

    assertThat(stage).isCompletedWithValue(1);
  }

  @Test
  void threadThatIgnoresItsInterruptIsReportedWithItsStack() {
    ThreadPool pool = oneThread(Subject.OWN_QUEUE);
    Semaphore exit = new Semaphore(0);
    pool.execute(exit::acquireUninterruptibly);
    waitUntil(exit::hasQueuedThreads);

    StopReport report = pool.stop(Duration.ZERO);
    exit.release();

    assertThat(report.stuck()).containsOnlyKeys(threads.get(0));
    assertThat(report.toString())
        .contains("1 stuck", threads.get(0).getName(), "Semaphore.acquireUninterruptibly");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void distantTimersAreCancelledAndReportedWithoutAWait(boolean afterRunning) {
    Scheduler scheduler = (Scheduler) oneThread(Subject.SCHEDULER);
    Future<?> once = scheduler.schedule(NOTHING, DAY);
    Future<?> periodic = scheduler.scheduleAtFixedRate(NOTHING, DAY, DAY);

    StopReport report = afterRunning ? scheduler.stopAfterRunning(DAY) : scheduler.stop(DAY);

    assertThat(List.of(once, periodic)).allMatch(Future::isCancelled);
    assertThat(report.cancelled()).containsExactlyInAnyOrder((Runnable) once, (Runnable) periodic);
  }

  @Test
  void distantTimerFromAFollowUpIsRefused() throws Exception {
    Scheduler scheduler = (Scheduler) busy(Subject.SCHEDULER);
    Future<?> parent = scheduler.submit(() -> scheduler.schedule(NOTHING, DAY));
    Caller<StopReport> stop = stopping(scheduler);

    release();

    assertThatThrownBy(parent::get).hasCauseInstanceOf(RejectedExecutionException.class);
    assertThat(stop.result().endedInTime()).isTrue();
  }

  @Test
  void keysAndRetriesGoOnDuringTheGracePeriod() throws Exception {
    ThreadPool pool = busy(Subject.OWN_QUEUE);
    Duration moment = Duration.ofMillis(1);
    AtomicInteger divisor = new AtomicInteger();
    Retry twice = Retry.attempts(2).backOff(moment, moment);
    pool.task(() -> 1 / divisor.getAndIncrement()).key("k").retry(twice).submit();
    Task<Integer> next = pool.task(divisor::get).key("k").timeout(DAY).submit();
    Caller<StopReport> stop = stopping(pool);

    release();

    assertThat(next.get()).isEqualTo(2);
    assertThat(stop.result().toString()).contains("3 finished, 0 failed, 0 cancelled");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void tasksThatBackOffOrWaitOnAKeyAreCancelledAndReported(boolean afterRunning) {
    ThreadPool pool = oneThread(Subject.OWN_QUEUE);
    Retry tomorrow = Retry.attempts(2).backOff(DAY, DAY);
    Task<?> backingOff = pool.task(throwing(failure)).key("k").retry(tomorrow).submit();
    Task<?> behind = pool.task(NOTHING).key("k").submit();
    pool.task(NOTHING).submit().toCompletableFuture().join();

    StopReport report = afterRunning ? pool.stopAfterRunning(DAY) : pool.stop(Duration.ZERO);

    assertThat(report.cancelled()).containsExactlyInAnyOrder(backingOff, behind);
    assertThat(List.of(backingOff, behind)).allMatch(Future::isCancelled);
  }

  @Test
  void taskThatTimesOutDuringTheGracePeriodIsReportedAsFailed() throws Exception {
    ThreadPool pool = busy(Subject.SCHEDULER);
    Task<?> late = pool.task(NOTHING).timeout(DAY).submit();
    Caller<StopReport> stop = stopping(pool);

    time.advance(DAY);
    Throwable timeout = catchThrowable(late::get).getCause();
    release();

    assertThat(stop.result().failed()).containsExactly(timeout);
  }

  @Test
  void blockedSubmitterIsRefusedAtOnce() {
    ThreadPool pool = pool(builder().threads(1).queueCapacity(0).whenFull(Overflow.block()));
    occupy(pool, 1);
    Caller<?> submitter = waiting(() -> pool.submit(NOTHING));

    stopping(pool);

    assertThat(submitter.failure()).isInstanceOf(RejectedExecutionException.class);
  }

  @ParameterizedTest
  @MethodSource("dev.bobbin.ContextTest#callerRunsPolicies")
  void followUpToAFullPoolMeetsTheOverflowPolicy(RejectedExecutionHandler policy) throws Exception {
    ThreadPool pool = pool(builder().threads(1).queueCapacity(0).whenFull(policy));
    Future<Integer> parent =
        pool.submit(() -> {
          waitUntil(pool::isShutdown);
          return pool.submit(() -> 1).get();
        });

    pool.stop(DAY);

    assertThat(parent.get()).isOne();
  }

  @Test
  void interruptEndsTheGracePeriodAndStaysSet() {
    ThreadPool pool = busy(Subject.OWN_QUEUE);
    Future<?> queued = pool.submit(NOTHING);
    Thread.currentThread().interrupt();

    pool.stop(DAY);

    assertThat(Thread.interrupted()).isTrue();
    assertThat(queued).isCancelled();
  }

  @ParameterizedTest
  @EnumSource
  void idlePoolEndsInTimeWithNoGrace(Subject subject) {
    ThreadPool pool = oneThread(subject);
    pool.prestartCoreThread();
    assertThat(pool.stop(Duration.ZERO).endedInTime()).isTrue();
    assertThat(pool.stopAfterRunning(Duration.ZERO).endedInTime()).isTrue();
  }

  @Test
  void stopThatAnotherCutsShortDidNotEndInTime() throws Exception {
    ThreadPool pool = busy(Subject.OWN_QUEUE);
    Caller<StopReport> patient = stopping(pool);

    pool.stop(Duration.ZERO);

    assertThat(patient.result().endedInTime()).isFalse();
  }

  @Test
  void tasksRunInsideAnotherAreInTheReport() {
    ThreadPool pool = pool(builder().threads(1).helpWhileWaiting());
    pool.submit(() -> {
      waitUntil(pool::isShutdown);
      pool.submit(NOTHING).get();
      return catchThrowable(pool.submit(throwing(failure))::get);
    });

    StopReport report = pool.stop(DAY);

    assertThat(report.finished()).isEqualTo(2);
    assertThat(report.failed()).containsExactly(failure);
  }

  @Test
  void ownTaskCannotWaitForTheStop() {
    ThreadPool pool = oneThread(Subject.OWN_QUEUE);
    assertThatThrownBy(pool.submit(() -> pool.stop(DAY))::get)
        .cause()
        .hasMessage("Pool \"test\" is shut down, but its own task cannot wait for it to end.");
  }

  @Test
  void badGraceIsRefusedAndStopsNothing() {
    ThreadPool pool = oneThread(Subject.OWN_QUEUE);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> pool.stop(Duration.ofSeconds(-1)))
        .withMessage("grace: PT-1S is negative");
    assertThatNullPointerException()
        .isThrownBy(() -> pool.stopAfterRunning(null))
        .withMessage("grace is null");
    assertThat(pool.isShutdown()).isFalse();
  }

  private Caller<StopReport> stopping(ThreadPool pool) {
    Caller<StopReport> stop = waiting(() -> pool.stop(DAY));
    waitUntil(pool::isShutdown);
    return stop;
  }

  private ThreadPool busy(Subject subject) {
    ThreadPool pool = oneThread(subject);
    occupy(pool, 1);
    return pool;
  }

  private ThreadPool oneThread(Subject subject) {
    return switch (subject) {
      case OWN_QUEUE -> pool(builder().threads(1));
      case WITH_CONTEXT -> pool(builder().threads(1).context(TaskContext.of(new ThreadLocal<>())));
      case USER_QUEUE -> (ThreadPool) pool(Kind.USER_QUEUE, 1, 1, 100);
      case SCHEDULER ->
          pool(Scheduler.builder("test").threads(1).threadFactory(factory).timeSource(time));
    };
  }
}
