package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each task meets one fate, and every count agrees on it. */
class OneFateTest extends TaskOptionsFixture {
  private static final int TASKS = 1_000;
  private static final Duration MOMENT = Duration.ofNanos(200_000);

  static Stream<RejectedExecutionHandler> policies() {
    return Stream.of(
        Overflow.block(MOMENT),
        Overflow.abort(),
        Overflow.discard(),
        new ThreadPoolExecutor.AbortPolicy());
  }

  @ParameterizedTest
  @MethodSource("policies")
  void taskForAFullPoolIsRefusedOrDroppedOrTimesOut(RejectedExecutionHandler policy) {
    AtomicInteger reported = new AtomicInteger();
    ThreadPool pool =
        busy(
            builder()
                .threads(1)
                .queueCapacity(0)
                .whenFull(policy)
                .onFailure(failure -> reported.incrementAndGet()));
    List<Future<?>> returned = new ArrayList<>();

    for (int i = 1; i <= TASKS; i++) {
      try {
        returned.add(pool.task(NOTHING).timeout(MOMENT.multipliedBy(i).dividedBy(500)).submit());
      } catch (RejectedExecutionException refused) {
        // Counted by its absence.
      }
    }

    waitUntil(() -> returned.stream().allMatch(Future::isDone));
    long dropped = returned.stream().filter(Future::isCancelled).count();
    long timedOut = returned.size() - dropped;
    waitUntil(() -> reported.get() >= timedOut);
    assertThat(pool.stats())
        .extracting(PoolStats::refused, PoolStats::dropped, PoolStats::timedOut)
        .containsExactly((long) TASKS - returned.size(), dropped, timedOut);
    assertThat(reported).hasValue((int) timedOut);
  }

  @Test
  void taskThatTimesOutWhileAHandlerDecidesIsNotRefusedToo() {
    ThreadPool pool = busy(onManualTime().threads(1).queueCapacity(0));
    pool.setRejectedExecutionHandler((task, full) -> {
      time.advance(SECOND);
      waitUntil(((Future<?>) task)::isDone);
      throw new RejectedExecutionException("too late");
    });

    assertFailureOf(pool.task(NOTHING).timeout(SECOND).submit())
        .isInstanceOf(TimeoutException.class);

    waitUntil(() -> pool.stats().timedOut() == 1);
    assertThat(pool.stats().refused()).isZero();
  }

  @Test
  void taskThatAHandlersOtherPoolRefusesIsRefused() {
    ThreadPool backup = busy(builder().threads(1).queueCapacity(0));
    ThreadPool pool =
        busy(builder().threads(1).queueCapacity(0).whenFull((task, full) -> backup.execute(task)));

    assertThatThrownBy(pool.task(NOTHING).timeout(HOUR)::submit)
        .isInstanceOf(RejectedExecutionException.class);
  }

  @Test
  void taskThatAHandlerGetsInAfterARefusalKeepsItsTimeout() {
    ThreadPool pool = busy(onManualTime().threads(1).queueCapacity(0));
    pool.setRejectedExecutionHandler((task, full) -> {
      full.setRejectedExecutionHandler(Overflow.abort());
      assertThatThrownBy(() -> full.execute(task)).hasMessageContaining("queue full");
      pool.setQueueCapacity(1);
      full.execute(task);
    });
    Future<?> task = pool.task(NOTHING).timeout(SECOND).submit();

    time.advance(SECOND);

    assertFailureOf(task).isInstanceOf(TimeoutException.class);
  }

  @Test
  void tasksThatAWorkerHelpedWithAreCompletedInEveryCount() throws Exception {
    ThreadPool pool = pool(builder().threads(1).helpWhileWaiting());

    pool.submit(() -> {
      for (int i = 0; i < 10; i++) {
        pool.submit(NOTHING).get();
      }
      return null;
    });

    assertThat(pool.awaitIdle(HOUR)).isTrue();
    assertThat(List.of(pool.stats().completed(), pool.getCompletedTaskCount(), pool.getTaskCount()))
        .containsOnly(11L);
    assertThat(pool).asString().contains("completed tasks = 11");
  }
}
