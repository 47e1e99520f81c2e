package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(
    value = PoolFixture.Kind.class,
    names = {"USER_QUEUE", "OWN_QUEUE"})
class BlockTest extends PoolFixture {
  @Parameter Kind kind;

  @Test
  void blockedSubmittersAreServedInOrder() throws Exception {
    ThreadPool pool = blocking(1, 1);
    occupy(pool, 1);
    pool.execute(NOTHING);
    List<Integer> ran = new CopyOnWriteArrayList<>();
    IntStream.range(0, 10).forEach(i -> waiting(() -> pool.submit(() -> ran.add(i))));

    release();

    waitUntil(() -> ran.size() == 10);
    assertThat(ran).isSorted();
  }

  @Test
  void callerThatLimitsItselfWithPermitsIsNeverRefused() throws Exception {
    ThreadPool pool = blocking(3, 0);
    Semaphore permits = new Semaphore(3);
    for (int i = 0; i < 30_000; i++) {
      permits.acquire();
      pool.execute(permits::release);
    }
    finish(pool);
    assertThat(pool.getCompletedTaskCount()).isEqualTo(30_000);
  }

  @Test
  void interruptEndsTheWaitAndStaysSet() throws Exception {
    ThreadPool pool = blocking(1, 0);
    occupy(pool, 1);
    Callable<Boolean> submit =
        () -> {
          assertThatThrownBy(() -> pool.execute(NOTHING))
              .isInstanceOf(RejectedExecutionException.class)
              .hasCauseInstanceOf(InterruptedException.class);
          return Thread.interrupted();
        };
    Caller<Boolean> first = waiting(submit);
    Caller<Boolean> second = waiting(submit);

    for (Caller<Boolean> caller : List.of(second, first)) {
      caller.thread().interrupt();
      assertThat(caller.result()).isTrue();
    }
  }

  @Test
  void shutdownRefusesEveryBlockedSubmitter() {
    ThreadPool pool = blocking(1, 0);
    occupy(pool, 1);
    List<Caller<Object>> callers =
        Stream.generate(() -> this.<Object>waiting(() -> pool.submit(NOTHING))).limit(3).toList();

    pool.shutdown();

    callers.forEach(caller -> assertThat(caller.failure()).hasMessageContaining("shut down"));
  }

  @Test
  void timedBlockRefusesWhenNoRoomComes() {
    ThreadPool pool = blocking(1, 0);
    occupy(pool, 1);
    pool.setRejectedExecutionHandler(Overflow.block(Duration.ofMillis(5)));

    assertThatThrownBy(() -> pool.execute(NOTHING))
        .hasMessageContainingAll("1/1 threads busy", "within PT0.005S");
  }

  @Test
  void roomFromARemovalOrAResizeIsUsed() throws Exception {
    ThreadPool pool = blocking(1, 1);
    occupy(pool, 1);
    pool.execute(NOTHING);
    Caller<?> first = waiting(() -> pool.submit(blocker()));
    Caller<?> second = waiting(() -> pool.submit(blocker()));

    pool.remove(NOTHING);
    assertThat(first.result()).isNotNull();
    pool.resize(2, 2);
    assertThat(second.result()).isNotNull();
  }

  @Test
  void workerRunsItsOwnSubmissionAndOutlivesItsFailure() throws Exception {
    ThreadPool pool = blocking(2, 0);
    occupy(pool, 1);
    RuntimeException failure = new IllegalStateException();

    Future<Boolean> ranInline =
        pool.submit(() -> {
          pool.execute(throwing(failure));
          return pool.submit(Thread::currentThread).get() == Thread.currentThread();
        });

    assertThat(ranInline.get()).isTrue();
    expectUncaught(failure);
  }

  @Test
  void interruptsStayWithTheirTaskWhenOneRunsInsideAnother() throws Exception {
    ThreadPool pool = blocking(2, 0);
    occupy(pool, 1);
    List<String> seen = new CopyOnWriteArrayList<>();
    CompletableFuture<Future<?>> outer = new CompletableFuture<>();
    Consumer<String> note = who -> seen.add(who + " " + Thread.interrupted());

    outer.complete(
        pool.submit(() -> {
          pool.execute(() -> Thread.currentThread().interrupt());
          note.accept("outer");
          Thread.currentThread().interrupt();
          pool.execute(() -> note.accept("inner"));
          note.accept("outer");
          pool.execute(() -> {
            outer.join().cancel(true);
            note.accept("inner");
          });
          note.accept("outer");
        }));

    waitUntil(() -> seen.size() == 5);
    assertThat(seen)
        .containsExactly("outer false", "inner false", "outer true", "inner false", "outer true");
  }

  @Test
  void onlyWorkerIsRefusedRatherThanBreakTheOrder() {
    ThreadPool pool = blocking(1, 0);
    assertThatThrownBy(pool.submit(() -> pool.execute(NOTHING))::get)
        .cause()
        .isInstanceOf(RejectedExecutionException.class)
        .hasMessageContaining("out of order");
  }

  @Test
  void endlessNestingIsRefusedBeforeTheStackOverflows() throws Exception {
    ThreadPool pool = blocking(2, 0);
    occupy(pool, 1);
    pool.submit(() -> nest(pool)).get();
    assertThat(uncaught.remove()).hasMessageContaining("64 tasks inside one another");
  }

  private static void nest(ThreadPool pool) {
    pool.execute(() -> nest(pool));
  }

  private ThreadPool blocking(int count, int capacity) {
    ThreadPool pool = (ThreadPool) pool(kind, count, count, capacity);
    pool.setRejectedExecutionHandler(Overflow.block());
    return pool;
  }
}
