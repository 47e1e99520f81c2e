package dev.bobbin;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionService;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A future of an {@link ExecutorCompletionService} ends, and reaches its consumer, like any. */
class CompletionServiceTest extends TaskOptionsFixture {
  enum Shape {
    OWN_QUEUE,
    WITH_CONTEXT,
    HELPING,
    SCHEDULER,
    USER_QUEUE,
    SUBCLASS
  }

  @ParameterizedTest
  @EnumSource
  void consumerGetsCancelledFuturesWhenThePoolIsStopped(Shape shape) throws Exception {
    ThreadPool pool = oneThread(shape);
    CompletionService<String> service = new ExecutorCompletionService<>(pool);
    List<Future<String>> submitted =
        List.of(service.submit(blocker(), "running"), service.submit(() -> "queued"));
    waitUntil(() -> blocked.get() == 1);
    Caller<List<Future<String>>> consumer = waiting(() -> takeEnded(service, 2));

    pool.stop(Duration.ZERO);

    assertThat(consumer.result())
        .containsExactlyInAnyOrderElementsOf(submitted)
        .allMatch(Future::isCancelled);
    assertThat(service.poll()).isNull();
  }

  @Test
  void hooksSeeTheVeryTaskThatExecuteWasGiven() throws Exception {
    List<Runnable> seen = new CopyOnWriteArrayList<>();
    ThreadPool pool =
        audited(
            new ThreadPool(1, 1, 1, SECONDS, new LinkedBlockingQueue<>(), factory) {
              @Override
              public void execute(Runnable task) {
                seen.add(task);
                super.execute(task);
              }

              @Override
              protected void beforeExecute(Thread thread, Runnable task) {
                seen.add(task);
              }
            });

    new ExecutorCompletionService<String>(pool).submit(() -> "").get();

    assertThat(seen).hasSize(2).containsOnly(seen.get(0));
  }

  @ParameterizedTest
  @EnumSource(names = {"USER_QUEUE", "OWN_QUEUE"})
  void futureThatAPolicyDropsIsCancelledAndReachesTheConsumer(Kind kind) throws Exception {
    ThreadPoolExecutor pool = pool(kind, 1, 1, 1);
    CompletionService<String> service = new ExecutorCompletionService<>(pool);
    occupy(pool, 1);
    Future<String> oldest = service.submit(() -> "oldest");

    pool.setRejectedExecutionHandler(Overflow.discard());
    Future<String> discarded = service.submit(() -> "discarded");
    pool.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardOldestPolicy());
    Future<String> newest = service.submit(() -> "newest");
    release();

    assertThat(takeEnded(service, 3)).containsExactly(discarded, oldest, newest);
    assertThat(discarded).isCancelled();
    assertThat(oldest).isCancelled();
    assertThat(newest.get()).isEqualTo("newest");
    assertThat(((ThreadPool) pool).stats())
        .extracting(PoolStats::dropped, PoolStats::cancelled)
        .containsExactly(2L, 0L);
  }

  @Test
  void droppingAServicesOwnKindOfFutureCancelsNoOtherTask() {
    ThreadPool pool = oneThread(Shape.SUBCLASS);
    occupy(pool, 1);
    pool.setRejectedExecutionHandler(Overflow.discard());
    pool.submit(NOTHING);
    Future<?> justMade = pool.submit(NOTHING);

    // Over anything but an AbstractExecutorService, it makes its futures by itself.
    new ExecutorCompletionService<String>(pool::execute).submit(() -> "dropped");

    assertThat(justMade).isNotDone();
  }

  @Test
  void taskThatWaitsForItsFutureOnTheOnlyThreadIsToldOfTheDeadlock() {
    ThreadPool pool = oneThread(Shape.OWN_QUEUE);

    assertFailureOf(
            pool.submit(() -> new ExecutorCompletionService<String>(pool).submit(() -> "").get()))
        .hasMessageContaining("is deadlocked");
  }

  /** Fails if a future reaches the consumer before it has ended. */
  private static List<Future<String>> takeEnded(CompletionService<String> service, int count)
      throws InterruptedException {
    List<Future<String>> taken = new ArrayList<>();
    while (taken.size() < count) {
      Future<String> next = service.take();
      assertThat(next).isDone();
      taken.add(next);
    }
    return taken;
  }

  private ThreadPool oneThread(Shape shape) {
    return switch (shape) {
      case OWN_QUEUE -> pool(builder().threads(1));
      case WITH_CONTEXT -> pool(builder().threads(1).context(TaskContext.of(new ThreadLocal<>())));
      case HELPING -> pool(builder().threads(1).helpWhileWaiting());
      case SCHEDULER -> audited(new Scheduler(1, factory));
      case USER_QUEUE -> (ThreadPool) pool(Kind.USER_QUEUE, 1, 1, 2);
      case SUBCLASS ->
          audited(
              new ThreadPool(1, 1, 1, SECONDS, new LinkedBlockingQueue<>(2), factory) {
                @Override
                public void execute(Runnable task) {
                  super.execute(task);
                }
              });
    };
  }
}
