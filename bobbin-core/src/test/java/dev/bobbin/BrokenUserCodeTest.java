package dev.bobbin;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Hooks, handlers, callbacks, futures and queues that throw, be it an exception or an error. */
@ParameterizedClass
@MethodSource("failures")
class BrokenUserCodeTest extends PoolFixture {
  @Parameter Throwable failure;

  static Stream<Throwable> failures() {
    return Stream.of(new IllegalStateException(), new OutOfMemoryError(), new StackOverflowError());
  }

  @Test
  void workerSurvivesEveryHook() throws Exception {
    FutureTask<Void> vetoed = new FutureTask<>(NOTHING, null);
    ThreadPool pool =
        new ThreadPool(1, 1, 1, SECONDS, new LinkedBlockingQueue<>(), factory) {
          @Override
          protected void beforeExecute(Thread thread, Runnable task) {
            if (task == vetoed) {
              fail();
            }
          }

          @Override
          protected void afterExecute(Runnable task, Throwable thrown) {
            fail();
          }

          @Override
          protected void terminated() {
            fail();
          }
        };

    audited(pool).execute(vetoed);

    assertThat(pool.submit(Thread::currentThread).get()).isSameAs(threads.get(0));
    finish(pool);
    assertThat(vetoed).isCancelled();
    expectUncaught(failure);
    expectUncaught(failure);
    assertThat(timesLogged(failure)).isEqualTo(1);
  }

  @Test
  void handlersFailureReachesTheSubmitterAndCostsNoPlace() {
    ThreadPool pool = pool(builder().threads(1).queueCapacity(0).whenFull((task, full) -> fail()));
    occupy(pool, 1);

    assertThat(catchThrowable(() -> pool.execute(NOTHING))).isSameAs(failure);

    pool.setRejectedExecutionHandler(Overflow.abort());
    pool.setQueueCapacity(2);
    assertThat(fill(pool)).isEqualTo(2);
  }

  @Test
  void laterCallbacksStillRun() throws Exception {
    Task<Void> task = pool(builder().threads(1)).task(blocker()).submit();
    Future<Void> mirror = task.onComplete((result, thrown) -> fail()).toCompletableFuture();

    release();

    assertThat(mirror.get()).isNull();
    assertThat(timesLogged(failure)).isEqualTo(1);
  }

  @Test
  void evictedFutureThatThrowsDoesNotFailTheTaskThatEvictedIt() throws Exception {
    ThreadPool pool =
        pool(builder().threads(1).queueCapacity(1).whenFull(Overflow.discardOldest()));
    occupy(pool, 1);
    pool.execute(futureThatThrowsWhenDone());

    Future<Integer> newcomer = pool.submit(() -> 1);

    release();
    assertThat(newcomer.get()).isEqualTo(1);
    assertThat(timesLogged(failure)).isEqualTo(1);
  }

  @Test
  void droppedFutureThatThrowsLeavesNoLaterOneOpen() {
    ThreadPool pool = pool(builder().threads(1));
    occupy(pool, 1);
    pool.execute(futureThatThrowsWhenDone());
    Future<?> later = pool.submit(NOTHING);

    Thread.currentThread().interrupt();
    pool.close();

    assertThat(Thread.interrupted()).isTrue();
    assertThat(later).isCancelled();
  }

  @Test
  void queueThatThrowsAtAnyOneCallLosesNoTask() throws Exception {
    for (int failingCall = 1; ; failingCall++) {
      AtomicInteger callsLeft = new AtomicInteger(failingCall);
      BlockingQueue<Runnable> queue = queueThatThrows(method -> callsLeft.decrementAndGet() == 0);
      ThreadPool pool = new ThreadPool(0, 1, 1, NANOSECONDS, queue, factory);
      List<Integer> accepted = new ArrayList<>();
      List<Integer> ran = new CopyOnWriteArrayList<>();
      for (Integer number : List.of(1, 2, 3)) {
        if (catchThrowable(() -> pool.execute(() -> ran.add(number))) == null) {
          accepted.add(number);
        }
      }
      waitUntil(() -> ran.containsAll(accepted));
      if (catchThrowable(pool::shutdown) != null) {
        pool.shutdown();
      }

      assertThat(pool.awaitTermination(30, SECONDS)).as("call %d", failingCall).isTrue();
      assertThat(ran).as("call %d", failingCall).isEqualTo(accepted);
      if (callsLeft.get() > 0) {
        break;
      }
    }
    waitUntil(() -> threads.stream().noneMatch(Thread::isAlive));
    assertThat(uncaught.removeIf(failure::equals)).as("workers met the failure").isTrue();
  }

  @Test
  void poolEndsThoughItsQueueThrowsAtTheLastWorker() throws Exception {
    AtomicInteger looks = new AtomicInteger();
    // The worker's first look lets it leave, and its second asks whether the pool may end.
    BlockingQueue<Runnable> queue =
        queueThatThrows(method -> method.equals("isEmpty") && looks.incrementAndGet() == 2);
    ThreadPool pool = new ThreadPool(1, 1, 1, SECONDS, queue, factory);
    occupy(pool, 1);
    pool.shutdown();

    release();

    assertThat(pool.awaitTermination(30, SECONDS)).isTrue();
    expectUncaught(failure);
  }

  @Test
  void shutdownNowHandsBackWhatTheQueueGaveUpBeforeItThrew() {
    BlockingQueue<Runnable> queue = queueThatThrows("toArray"::equals);
    ThreadPool pool = audited(new ThreadPool(1, 1, 1, SECONDS, queue, factory));
    occupy(pool, 1);
    pool.execute(NOTHING);

    assertThat(pool.shutdownNow()).containsExactly(NOTHING);
    assertThat(timesLogged(failure)).isEqualTo(1);
  }

  @SuppressWarnings("unchecked")
  private BlockingQueue<Runnable> queueThatThrows(Predicate<String> atMethod) {
    BlockingQueue<Runnable> real = new LinkedBlockingQueue<>();
    return (BlockingQueue<Runnable>)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {BlockingQueue.class},
            (proxy, method, arguments) -> {
              if (atMethod.test(method.getName())) {
                fail();
              }
              try {
                return method.invoke(real, arguments);
              } catch (InvocationTargetException interrupted) {
                throw interrupted.getCause();
              }
            });
  }

  private Runnable futureThatThrowsWhenDone() {
    return new FutureTask<Void>(NOTHING, null) {
      @Override
      protected void done() {
        fail();
      }
    };
  }

  private void fail() {
    if (failure instanceof Error error) {
      throw error;
    }
    throw (RuntimeException) failure;
  }
}
