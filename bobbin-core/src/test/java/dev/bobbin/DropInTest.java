package dev.bobbin;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The JDK-shaped constructors, users' queues, and subclasses written for the JDK's pool. */
class DropInTest extends PoolFixture {
  private final RuntimeException failure = new IllegalStateException();
  private final List<Object> events = new CopyOnWriteArrayList<>();

  @Test
  void constructorsKeepWhatTheyAreGiven() throws Exception {
    BlockingQueue<Runnable> queue = new ArrayBlockingQueue<>(3);
    RejectedExecutionHandler handler = Overflow.discard();
    ThreadPool plain = audited(new ThreadPool(1, 2, 3, SECONDS, queue));
    ThreadPool both = audited(new ThreadPool(1, 2, 3, SECONDS, queue, factory, handler));

    assertThat(plain.getQueue()).isSameAs(queue);
    assertThat(plain.getQueueCapacity()).isEqualTo(3);
    assertThat(plain.getRejectedExecutionHandler())
        .isExactlyInstanceOf(ThreadPoolExecutor.AbortPolicy.class);
    assertThat(plain.submit(Thread::currentThread).get().getName()).isEqualTo(plain.name() + "-1");
    assertThat(both.getThreadFactory()).isSameAs(factory);
    assertThat(both.getRejectedExecutionHandler()).isSameAs(handler);
  }

  @Test
  void constructorsRefuseWhatTheJdkRefuses() {
    BlockingQueue<Runnable> queue = new SynchronousQueue<>();
    assertThatIllegalArgumentException().isThrownBy(() -> new ThreadPool(2, 1, 1, SECONDS, queue));
    assertThatIllegalArgumentException().isThrownBy(() -> new ThreadPool(1, 1, -1, SECONDS, queue));
    assertThatNullPointerException().isThrownBy(() -> new ThreadPool(1, 1, 1, SECONDS, null));
    assertThatNullPointerException()
        .isThrownBy(() -> new ThreadPool(1, 1, 1, SECONDS, queue, (ThreadFactory) null));
    assertThatNullPointerException()
        .isThrownBy(() -> new ThreadPool(1, 1, 1, SECONDS, queue, (RejectedExecutionHandler) null));
  }

  @Test
  void featuresOfBobbinsQueueAreRefusedClearly() {
    ThreadPool pool = on(new LinkedBlockingQueue<>());
    assertThatThrownBy(() -> pool.setQueueCapacity(5))
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessageContainingAll("setQueueCapacity", "LinkedBlockingQueue", "ThreadPool.builder");
    assertThatThrownBy(() -> new ThreadPool(1, 1, 1, SECONDS, pool.getQueue(), Overflow.grow()))
        .hasMessageContaining("cannot use Overflow.grow()");
    assertThatThrownBy(() -> Overflow.block().rejectedExecution(NOTHING, pool(Kind.JDK, 1, 1, 1)))
        .hasMessageContaining("works only on a ThreadPool");
  }

  @Test
  void usersQueueDecidesTheOrder() throws Exception {
    record Ranked(int rank, List<Object> ran) implements Runnable {
      @Override
      public void run() {
        ran.add(rank);
      }
    }
    ThreadPool pool =
        on(new PriorityBlockingQueue<>(1, Comparator.comparing(task -> ((Ranked) task).rank)));
    occupy(pool, 1);
    IntStream.of(3, 1, 2).forEach(rank -> pool.execute(new Ranked(rank, events)));

    finish(pool);
    assertThat(events).containsExactly(1, 2, 3);
  }

  @Test
  void shutdownNowHandsBackWhatAQueueWillNotDrain() {
    ThreadPool pool =
        on(
            new LinkedBlockingQueue<>() {
              @Override
              public int drainTo(Collection<? super Runnable> sink) {
                return 0;
              }
            });
    occupy(pool, 1);
    pool.execute(NOTHING);
    assertThat(pool.shutdownNow()).containsExactly(NOTHING);
  }

  @Test
  void poolDoesNotEndBeforeItsQueueIsHandedBack() throws Exception {
    ThreadPool pool =
        on(
            new LinkedBlockingQueue<>() {
              @Override
              public int drainTo(Collection<? super Runnable> sink) {
                waitUntil(
                    () -> blocked.get() == 0 && threads.get(0).getState() != Thread.State.RUNNABLE);
                events.add(threads.get(0).isAlive());
                return super.drainTo(sink);
              }
            });
    occupy(pool, 1);
    pool.execute(NOTHING);

    assertThat(pool.shutdownNow()).containsExactly(NOTHING);
    assertThat(events).containsExactly(true);
  }

  @Test
  void shutdownRunsWhatWasPutIntoAQueueWithNoWorker() throws Exception {
    ThreadPool pool = on(new LinkedBlockingQueue<>(List.of(NOTHING)));
    finish(pool);
    assertThat(pool.getCompletedTaskCount()).isEqualTo(1);
  }

  @Test
  void hooksSurroundEachTaskAndTerminatedComesLastAndOnce() throws Exception {
    ThreadPool pool =
        new Subclass() {
          @Override
          protected void beforeExecute(Thread thread, Runnable task) {
            super.beforeExecute(thread, task);
            events.add(thread == Thread.currentThread() ? task : "wrong thread");
          }

          @Override
          protected void afterExecute(Runnable task, Throwable thrown) {
            events.add(thrown == null ? "fine" : thrown);
          }

          @Override
          protected void terminated() {
            events.add("terminated " + isTerminated());
          }
        };
    Runnable failing = throwing(failure);
    pool.execute(failing);
    Future<?> future = pool.submit(NOTHING);

    finish(pool);
    pool.shutdownNow();

    assertThat(events).containsExactly(failing, failure, future, "fine", "terminated false");
    expectUncaught(failure);
  }

  @Test
  void taskVetoedByBeforeExecuteIsDroppedAndReported() {
    ThreadPool pool =
        new Subclass() {
          @Override
          protected void beforeExecute(Thread thread, Runnable task) {
            throw failure;
          }
        };
    assertThatThrownBy(pool.submit(() -> events.add("ran"))::get)
        .isInstanceOf(CancellationException.class);
    expectUncaught(failure);
    assertThat(events).isEmpty();
  }

  @Test
  void laterHooksThatThrowAreReportedAndHarmNothing() throws Exception {
    ThreadPool pool =
        new Subclass() {
          @Override
          protected void afterExecute(Runnable task, Throwable thrown) {
            throw failure;
          }

          @Override
          protected void terminated() {
            throw failure;
          }
        };
    assertThat(pool.submit(() -> 1).get()).isEqualTo(1);
    finish(pool);
    expectUncaught(failure);
    assertThat(timesLogged(failure)).isEqualTo(1);
  }

  @Test
  void everyWayInUsesTheSubclassesFuturesAndItsExecute() throws Exception {
    ThreadPool pool =
        new Subclass() {
          @Override
          protected <T> RunnableFuture<T> newTaskFor(Callable<T> body) {
            events.add("made");
            return new FutureTask<>(body);
          }

          @Override
          public void execute(Runnable task) {
            events.add("executed");
            super.execute(task);
          }
        };

    assertThat(pool.submit(() -> 1)).isInstanceOf(FutureTask.class);
    assertThat(pool.invokeAll(List.of(() -> 2)).get(0).get()).isEqualTo(2);
    assertThat(pool.<Integer>invokeAny(List.of(() -> 3))).isEqualTo(3);
    assertThat(events).containsExactly("made", "executed", "made", "executed", "made", "executed");

    pool.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardPolicy());
    pool.shutdown();
    assertThatThrownBy(() -> pool.invokeAny(List.of(() -> 4)))
        .hasCauseInstanceOf(CancellationException.class);
  }

  private ThreadPool on(BlockingQueue<Runnable> queue) {
    return audited(new ThreadPool(1, 1, 60, SECONDS, queue, factory));
  }

  private class Subclass extends ThreadPool {
    Subclass() {
      super(1, 1, 60, SECONDS, new LinkedBlockingQueue<>(), factory);
      audited(this);
    }
  }
}
