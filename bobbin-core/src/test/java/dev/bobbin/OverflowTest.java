package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The policies that refuse, drop or run a task, on both kinds of queue. */
@ParameterizedClass
@EnumSource(
    value = PoolFixture.Kind.class,
    names = {"USER_QUEUE", "OWN_QUEUE"})
class OverflowTest extends PoolFixture {
  @Parameter Kind kind;

  static List<RejectedExecutionHandler> discards() {
    return List.of(Overflow.discard(), new ThreadPoolExecutor.DiscardPolicy());
  }

  static List<RejectedExecutionHandler> evictions() {
    return List.of(Overflow.discardOldest(), new ThreadPoolExecutor.DiscardOldestPolicy());
  }

  static List<RejectedExecutionHandler> callerRuns() {
    return List.of(Overflow.callerRuns(), new ThreadPoolExecutor.CallerRunsPolicy());
  }

  @Test
  void abortSaysWhatIsFullAndWhatToDo() {
    ThreadPool pool = busy(1, Overflow.abort());
    pool.execute(NOTHING);

    assertThatThrownBy(() -> pool.execute(NOTHING))
        .isInstanceOf(RejectedExecutionException.class)
        .hasMessage(
            "Pool \"%s\" refused a task: queue full (1/1), 1/1 threads busy."
                + " Raise queueCapacity or use whenFull(Overflow.block()).",
            pool.name());
  }

  @Test
  void jdkAbortNamesThePoolAndItsState() {
    ThreadPool pool = busy(0, new ThreadPoolExecutor.AbortPolicy());
    assertThatThrownBy(() -> pool.execute(NOTHING))
        .hasMessageContainingAll(pool.name(), "Running", "active threads = 1");
  }

  @ParameterizedTest
  @MethodSource("discards")
  void discardedTaskCancelsItsFuture(RejectedExecutionHandler policy) throws Exception {
    ThreadPool pool = busy(0, policy);

    assertThat(pool.submit(NOTHING)).isCancelled();
    assertThat(pool.invokeAll(List.of(() -> 1, () -> 2))).allMatch(Future::isCancelled);
    assertThatThrownBy(() -> pool.invokeAny(List.of(() -> 1, () -> 2)))
        .isInstanceOf(ExecutionException.class)
        .hasCauseInstanceOf(CancellationException.class);
  }

  @ParameterizedTest
  @MethodSource("evictions")
  void evictedTaskCancelsItsFuture(RejectedExecutionHandler policy) {
    ThreadPool pool = busy(2, policy);
    Caller<Integer> oldest = waiting(() -> pool.invokeAny(List.of(() -> 1)));
    Task<Void> older = pool.task(NOTHING).submit();

    Task<Void> newer = pool.task(NOTHING).submit();
    assertThat(oldest.failure()).hasCauseInstanceOf(CancellationException.class);
    Task<Void> newest = pool.task(NOTHING).submit();

    assertThat(older.isCancelled()).isTrue();
    assertThat(pool.getQueue()).containsExactly(newer, newest);
  }

  @Test
  void withNothingToEvictThereIsNoRecursion() {
    ThreadPool pool = busy(0, Overflow.discardOldest());
    assertThatThrownBy(() -> pool.execute(NOTHING)).hasMessageContaining("No queued task");

    pool.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardOldestPolicy());
    assertThat(pool.submit(NOTHING)).isCancelled();
  }

  @Test
  void completableFutureStagesAreRefusedAndNeverEvicted() throws Exception {
    ThreadPool pool = busy(2, Overflow.discardOldest());
    CompletableFuture<Integer> first = CompletableFuture.supplyAsync(() -> 1, pool);
    Future<?> plain = pool.submit(NOTHING);
    CompletableFuture<Integer> second = CompletableFuture.supplyAsync(() -> 2, pool);
    assertThat(plain).isCancelled();
    assertThatThrownBy(() -> pool.execute(NOTHING)).isInstanceOf(RejectedExecutionException.class);

    pool.setRejectedExecutionHandler(Overflow.discard());
    assertThatThrownBy(() -> CompletableFuture.runAsync(NOTHING, pool))
        .hasMessageContaining("CompletableFuture");

    release();
    assertThat(first.get() + second.get()).isEqualTo(3);
  }

  @ParameterizedTest
  @MethodSource("callerRuns")
  void callerRunsTheTaskAndKeepsItsOwnContext(RejectedExecutionHandler policy) throws Exception {
    ThreadPool pool = busy(0, policy);
    ThreadLocal<String> context = new ThreadLocal<>();
    context.set("caller");
    RuntimeException failure = new IllegalStateException();

    assertThat(pool.submit(context::get).get()).isEqualTo("caller");
    assertThatThrownBy(() -> pool.execute(throwing(failure))).isSameAs(failure);
    assertThat(context.get()).isEqualTo("caller");
  }

  @ParameterizedTest
  @MethodSource("callerRuns")
  void callerKeepsAnInterruptThatCameWhileItRan(RejectedExecutionHandler policy) {
    busy(0, policy).execute(() -> Thread.currentThread().interrupt());
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void racingSubmittersAllEvictAndKeepTheBound() throws Exception {
    ThreadPool pool = busy(1, Overflow.discardOldest());
    Callable<Object> flood =
        Executors.callable(() -> IntStream.range(0, 50_000).forEach(i -> pool.submit(NOTHING)));

    for (Caller<?> caller : Stream.generate(() -> inBackground(flood)).limit(4).toList()) {
      caller.result();
    }

    assertThat(pool.getQueue()).hasSize(1);
  }

  @Test
  void surplusThreadsUseNoCapacity() {
    ThreadPoolExecutor pool = pool(kind, 10, 10, 5);
    occupy(pool, 10);
    ((ThreadPool) pool).resize(2, 2);
    assertThat(fill(pool)).isEqualTo(5);
  }

  @Test
  void afterShutdownEveryOverflowThrows() {
    ThreadPool pool = busy(1, Overflow.abort());
    Future<?> queued = pool.submit(NOTHING);
    pool.shutdown();

    for (Overflow policy :
        List.of(
            Overflow.abort(),
            Overflow.discard(),
            Overflow.discardOldest(),
            Overflow.callerRuns(),
            Overflow.block(),
            Overflow.block(Duration.ofDays(1)))) {
      pool.setRejectedExecutionHandler(policy);
      assertThatThrownBy(() -> pool.execute(NOTHING))
          .isInstanceOf(RejectedExecutionException.class)
          .hasMessageContainingAll(pool.name(), "shut down");
    }
    assertThat(queued).isNotCancelled();
  }

  @Test
  void afterShutdownTheJdkPoliciesCancelTheNewTaskOnly() {
    ThreadPool pool = busy(1, Overflow.abort());
    Future<?> queued = pool.submit(NOTHING);
    pool.shutdown();

    for (RejectedExecutionHandler policy :
        List.of(discards().get(1), evictions().get(1), callerRuns().get(1))) {
      pool.setRejectedExecutionHandler(policy);
      assertThat(pool.submit(NOTHING)).isCancelled();
    }
    assertThat(queued).isNotCancelled();
  }

  @ParameterizedTest
  @MethodSource({"discards", "evictions"})
  void twoMillionDroppedTasksAreNotRetained(RejectedExecutionHandler policy) {
    ThreadPool pool = busy(10, policy);
    // Some 500 MB in all: twice the heap.
    for (int i = 0; i < 2_000_000; i++) {
      byte[] payload = new byte[256];
      pool.execute(() -> Arrays.fill(payload, (byte) 1));
    }
    assertThat(pool.getQueue()).hasSize(10);
  }

  private ThreadPool busy(int capacity, RejectedExecutionHandler policy) {
    ThreadPool pool = (ThreadPool) pool(kind, 1, 1, capacity);
    pool.setRejectedExecutionHandler(policy);
    occupy(pool, 1);
    return pool;
  }
}
