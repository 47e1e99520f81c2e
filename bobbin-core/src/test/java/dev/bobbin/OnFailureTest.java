package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OnFailureTest extends PoolFixture {
  private static final Duration DAY = Duration.ofDays(1);

  private record Report(Throwable failure, String user) {}

  private final ThreadLocal<String> user = new ThreadLocal<>();
  private final List<Report> reports = new CopyOnWriteArrayList<>();
  private final RuntimeException failure = new IllegalStateException("broken");
  private final Report expected = new Report(failure, "ann");
  private final Runnable failing = throwing(failure);
  private final ManualTime time = new ManualTime();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void handlerAloneSeesEachFailureOnceAndInItsContext(boolean onScheduler) throws Exception {
    ThreadPool pool = onScheduler ? scheduler() : pool(handled(builder()));

    pool.execute(failing);
    pool.submit(failing);
    pool.task(failing).submit();
    pool.task(failing).key("k").timeout(DAY).submit();

    waitUntil(() -> reports.size() >= 4);
    finish(pool);
    assertThat(reports).hasSize(4).containsOnly(expected);
    assertThat(logged).isEmpty();
  }

  @Test
  void futureStillFailsAndTheHandlerHasRunByThen() {
    assertThatThrownBy(pool(handled(builder())).submit(failing)::get).hasCause(failure);
    assertThat(reports).containsExactly(expected);
  }

  @Test
  void failureInTheCallerGoesToTheHandlerToo() {
    ThreadPool pool = pool(handled(builder()).queueCapacity(0).whenFull(Overflow.callerRuns()));
    occupy(pool, 1);

    pool.execute(failing);
    pool.submit(failing);

    assertThat(reports).containsExactly(expected, expected);
  }

  @Test
  void onlyTheLastAttemptIsAFailure() throws Exception {
    ThreadPool pool = pool(handled(builder()));
    Retry thrice = Retry.attempts(3).backOff(Duration.ZERO, Duration.ZERO);
    AtomicInteger divisor = new AtomicInteger();

    assertThat(pool.task(() -> 1 / divisor.getAndIncrement()).retry(thrice).submit().get()).isOne();
    assertThat(reports).isEmpty();

    pool.task(failing).retry(thrice).submit();
    pool.task(failing).retry(thrice.when(IOException.class::isInstance)).submit();
    assertThat(pool.awaitIdle(DAY)).isTrue();
    assertThat(reports).containsExactly(expected, expected);
  }

  @Test
  void timeoutIsReportedOnceWhetherTheTaskWaitsOrRuns() throws Exception {
    Scheduler pool = scheduler();
    Runnable failsWhenInterrupted =
        () -> {
          blocker().run();
          throw failure;
        };
    pool.task(failsWhenInterrupted).runTimeout(DAY.multipliedBy(2)).submit();
    waitUntil(() -> blocked.get() == 1);
    pool.task(NOTHING).timeout(DAY).submit();

    time.advance(DAY);
    waitUntil(() -> reports.size() == 1);
    time.advance(DAY);
    waitUntil(() -> reports.size() >= 2);

    finish(pool);
    assertThat(reports).extracting(Report::user).containsExactly("ann", "ann");
    assertThat(reports).allMatch(report -> report.failure instanceof TimeoutException);
    assertThat(logged).isEmpty();
  }

  @Test
  void cancelledOrDroppedTaskIsNoFailure() throws Exception {
    ThreadPool pool = pool(handled(builder()).queueCapacity(0).whenFull(Overflow.discard()));
    Future<?> running =
        pool.submit(() -> {
          blocker().run();
          throw failure;
        });
    waitUntil(() -> blocked.get() == 1);
    assertThat(pool.submit(failing)).isCancelled();

    running.cancel(true);

    finish(pool);
    assertThat(reports).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"false, 1", "true, 3"})
  void eachFailedRunOfAPeriodicTaskIsReported(boolean continues, int runs) throws Exception {
    SchedulerBuilder builder = Scheduler.builder("test").timeSource(time);
    Scheduler scheduler =
        audited(handled(continues ? builder.continueAfterFailure() : builder).build());
    scheduler.scheduleAtFixedRate(failing, DAY, DAY);

    time.advance(DAY.multipliedBy(3));

    waitUntil(() -> reports.size() >= runs);
    finish(scheduler);
    assertThat(reports).hasSize(runs).containsOnly(expected);
    assertThat(logged).isEmpty();
  }

  @Test
  void handlerThatThrowsLosesNeitherFailureNorWorker() throws Exception {
    RuntimeException own = new IllegalStateException("handler");
    ThreadPool pool = pool(builder().threads(1).onFailure(seen -> throwing(own).run()));

    pool.execute(failing);
    pool.submit(NOTHING).get();

    assertThat(timesLogged(own)).isOne();
    assertThat(timesLogged(failure)).isOne();
    assertThat(threads).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"false, 1", "true, 0"})
  void withNoHandlerOnlyAnUnreadFailureIsLoggedAndOnce(boolean read, int lines) throws Exception {
    ThreadPool pool = pool(builder().context(TaskContext.of(user)));
    Retry twice = Retry.attempts(2).backOff(Duration.ZERO, Duration.ZERO);
    Task<?> task = pool.task(failing).key("k").retry(twice).submit();
    waitUntil(task::isDone);
    if (read) {
      assertThatThrownBy(task::get).hasCause(failure);
    }

    finish(pool);
    assertThat(timesLogged(failure)).isEqualTo(lines);
    Reference.reachabilityFence(task);
  }

  @Test
  void withNoHandlerAnUnreadTimeoutIsLoggedWhenItsFutureIsCollected() {
    ThreadPool pool = pool(builder().threads(1));
    occupy(pool, 1);

    waitUntilCollected(
        new WeakReference<>(pool.task(NOTHING).timeout(Duration.ofMillis(1)).submit()));

    waitUntil(() -> !logged.isEmpty());
    assertThat(logged)
        .singleElement()
        .matches(line -> line.getThrown() instanceof TimeoutException);
  }

  @Test
  void nullHandlerIsRefusedByName() {
    assertThatNullPointerException()
        .isThrownBy(() -> builder().onFailure(null))
        .withMessage("onFailure is null");
  }

  private <B extends ThreadPoolBuilder> B handled(B builder) {
    user.set("ann");
    builder.threads(1).threadFactory(factory).context(TaskContext.of(user));
    builder.onFailure(thrown -> reports.add(new Report(thrown, user.get())));
    return builder;
  }

  private Scheduler scheduler() {
    return audited(handled(Scheduler.builder("test")).timeSource(time).build());
  }
}
