package dev.bobbin;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The Javadoc of {@link ThreadPoolExecutor}. The JDK's own pool passes these tests too. */
@ParameterizedClass
@EnumSource(PoolFixture.Kind.class)
class JdkContractTest extends PoolFixture {
  @Parameter Kind kind;

  @Test
  void growsToCoreThenQueuesThenGrowsToMaxThenRefuses() {
    ThreadPoolExecutor pool = pool(kind, 2, 5, 3);
    occupy(pool, 2);
    IntStream.range(0, 3).forEach(i -> pool.execute(blocker()));
    assertThat(pool.getPoolSize()).isEqualTo(2);
    assertThat(pool.getQueue()).hasSize(3);

    occupy(pool, 3);

    assertThatThrownBy(() -> pool.execute(NOTHING)).isInstanceOf(RejectedExecutionException.class);
    assertThat(pool.getPoolSize()).isEqualTo(5);
    assertThat(pool.getActiveCount()).isEqualTo(5);
    assertThat(pool.getTaskCount()).isEqualTo(8);
    assertThat(pool.toString())
        .contains("Running, pool size = 5, active threads = 5, queued tasks = 3");
  }

  @Test
  void poolWithNoCoreThreadsStillRunsItsQueue() throws Exception {
    ThreadPoolExecutor pool = pool(kind, 0, 3, 10);
    assertThat(pool.submit(() -> 1).get()).isEqualTo(1);
    assertThat(pool.getPoolSize()).isEqualTo(1);
  }

  @Test
  void extraThreadsRetireAndCoreThreadsStay() {
    ThreadPoolExecutor pool = pool(kind, 2, 5, 0);
    occupy(pool, 5);
    release();
    waitUntil(() -> pool.getCompletedTaskCount() == 5 && pool.getActiveCount() == 0);

    pool.setKeepAliveTime(1, MILLISECONDS);

    waitUntil(() -> threads.stream().filter(Thread::isAlive).count() == 2);
    waitUntil(
        () -> threads.stream().filter(t -> t.getState() == Thread.State.WAITING).count() == 2);
    assertThat(pool.getPoolSize()).isEqualTo(2);
    assertThat(pool.getLargestPoolSize()).isEqualTo(5);
    assertThat(pool.getCompletedTaskCount()).isEqualTo(5);
    assertThat(pool.getKeepAliveTime(NANOSECONDS)).isEqualTo(1_000_000);
  }

  @Test
  void coreThreadsTimeOutWhenAllowedAndComeBack() throws Exception {
    ThreadPoolExecutor pool = pool(kind, 2, 2, 1);
    assertThat(pool.prestartCoreThread()).isTrue();
    assertThat(pool.prestartAllCoreThreads()).isEqualTo(1);
    assertThat(pool.prestartCoreThread()).isFalse();
    pool.setKeepAliveTime(1, MILLISECONDS);

    pool.allowCoreThreadTimeOut(true);

    assertThat(pool.allowsCoreThreadTimeOut()).isTrue();
    waitUntil(() -> pool.getPoolSize() == 0);
    assertThat(pool.submit(NOTHING, "again").get()).isEqualTo("again");
  }

  @Test
  void raisingTheCoreSizeServesTheQueue() {
    ThreadPoolExecutor pool = pool(kind, 1, 8, 10);
    IntStream.range(0, 4).forEach(i -> pool.execute(blocker()));

    pool.setCorePoolSize(4);

    waitUntil(() -> blocked.get() == 4);
    assertThat(pool.getCorePoolSize()).isEqualTo(4);
  }

  @Test
  void loweringTheMaximumRetiresIdleThreadsAtOnce() {
    ThreadPoolExecutor pool = pool(kind, 4, 4, 1);
    pool.prestartAllCoreThreads();
    pool.setCorePoolSize(1);

    pool.setMaximumPoolSize(2);

    waitUntil(() -> pool.getPoolSize() == 2);
    assertThat(pool.getMaximumPoolSize()).isEqualTo(2);
  }

  @Test
  void badArgumentsAreRefused() {
    ThreadPoolExecutor pool = pool(kind, 2, 3, 1);
    assertThatIllegalArgumentException().isThrownBy(() -> pool.setCorePoolSize(-1));
    assertThatIllegalArgumentException().isThrownBy(() -> pool.setCorePoolSize(4));
    assertThatIllegalArgumentException().isThrownBy(() -> pool.setMaximumPoolSize(1));
    assertThatIllegalArgumentException().isThrownBy(() -> pool.setKeepAliveTime(-1, SECONDS));
    assertThatIllegalArgumentException().isThrownBy(() -> pool.invokeAny(List.of()));
    assertThatNullPointerException().isThrownBy(() -> pool.execute(null));
    assertThatNullPointerException().isThrownBy(() -> pool.submit((Callable<?>) null));
    assertThatNullPointerException().isThrownBy(() -> pool.setThreadFactory(null));
    assertThatNullPointerException().isThrownBy(() -> pool.setRejectedExecutionHandler(null));
    assertThatNullPointerException().isThrownBy(() -> pool.invokeAny(null));
    assertThatNullPointerException()
        .isThrownBy(() -> pool.invokeAny(Collections.<Callable<Object>>singleton(null)));

    pool.setKeepAliveTime(0, SECONDS);
    assertThatIllegalArgumentException().isThrownBy(() -> pool.allowCoreThreadTimeOut(true));
    pool.setKeepAliveTime(1, SECONDS);
    pool.allowCoreThreadTimeOut(true);
    assertThatIllegalArgumentException().isThrownBy(() -> pool.setKeepAliveTime(0, SECONDS));
  }

  @Test
  void replacedFactoryMakesTheNextThread() throws Exception {
    ThreadPoolExecutor pool = pool(kind, 1, 1, 1);
    ThreadFactory renaming = body -> watched(new Thread(body, "renamed"));

    pool.setThreadFactory(renaming);

    assertThat(pool.getThreadFactory()).isSameAs(renaming);
    assertThat(pool.submit(() -> Thread.currentThread().getName()).get()).isEqualTo("renamed");
  }

  @Test
  void usersHandlerIsCalledOnceAndItsTaskIsUntouched() {
    ThreadPoolExecutor pool = pool(kind, 1, 1, 0);
    List<Object> seen = new ArrayList<>();
    RejectedExecutionHandler handler =
        new ThreadPoolExecutor.DiscardPolicy() {
          @Override
          public void rejectedExecution(Runnable task, ThreadPoolExecutor executor) {
            seen.addAll(List.of(task, executor));
          }
        };
    pool.setRejectedExecutionHandler(handler);
    occupy(pool, 1);

    Future<?> refused = pool.submit(NOTHING);

    assertThat(seen).containsExactly(refused, pool);
    assertThat(refused).isNotDone();
    assertThat(pool.getRejectedExecutionHandler()).isSameAs(handler);
  }

  @Test
  void removeAndPurgeFreePlaces() throws Exception {
    ThreadPoolExecutor pool = pool(kind, 1, 1, 3);
    occupy(pool, 1);
    Future<?> removed = pool.submit(NOTHING);
    Future<?> kept = pool.submit(NOTHING);
    pool.submit(NOTHING).cancel(false);

    assertThat(pool.remove((Runnable) removed)).isTrue();
    assertThat(pool.remove((Runnable) removed)).isFalse();
    pool.purge();

    assertThat(pool.getQueue()).containsExactly((Runnable) kept);
    assertThat(fill(pool)).isEqualTo(2);
    finish(pool);
    assertThat(removed).isNotDone();
    assertThat(pool.getCompletedTaskCount()).isEqualTo(4);
  }

  @Test
  void taskPutStraightIntoTheQueueRuns() throws Exception {
    ThreadPoolExecutor pool = pool(kind, 1, 1, 1);
    pool.prestartAllCoreThreads();
    FutureTask<Integer> task = new FutureTask<>(() -> 7);

    pool.getQueue().put(task);

    assertThat(task.get()).isEqualTo(7);
  }

  @Test
  void shutdownFinishesTheQueueWithoutInterrupting() throws Exception {
    ThreadPoolExecutor pool = pool(kind, 1, 1, 5);
    Future<Boolean> interrupted =
        pool.submit(() -> {
          blocker().run();
          return Thread.interrupted();
        });
    Future<?> queued = pool.submit(NOTHING);

    pool.shutdown();

    assertThat(pool.isShutdown()).isTrue();
    assertThat(pool.isTerminating()).isTrue();
    assertThat(pool.awaitTermination(1, MILLISECONDS)).isFalse();
    assertThat(pool.toString()).contains("Shutting down");
    assertThatThrownBy(() -> pool.execute(NOTHING)).isInstanceOf(RejectedExecutionException.class);
    finish(pool);
    assertThat(interrupted.get()).isFalse();
    assertThat(queued).isDone().isNotCancelled();
    assertThat(pool.isTerminated()).isTrue();
    assertThat(pool.isTerminating()).isFalse();
    assertThat(pool.toString()).contains("Terminated");
  }

  @Test
  void shutdownNowInterruptsAndHandsBackUntouchedTasksInOrder() throws Exception {
    ThreadPoolExecutor pool = pool(kind, 1, 1, 5);
    occupy(pool, 1);
    Future<Integer> first = pool.submit(() -> 1);
    pool.execute(NOTHING);

    List<Runnable> handedBack = pool.shutdownNow();

    assertThat(pool.awaitTermination(30, SECONDS)).isTrue();
    assertThat(handedBack).containsExactly((Runnable) first, NOTHING);
    handedBack.get(0).run();
    assertThat(first.get()).isEqualTo(1);
    assertThat(pool.shutdownNow()).isEmpty();
  }

  @Test
  void poolThatNeverRanTerminatesOnShutdown() {
    ThreadPoolExecutor pool = pool(kind, 1, 1, 1);
    pool.shutdown();
    assertThat(pool.isTerminated()).isTrue();
    assertThat(pool.prestartCoreThread()).isFalse();
  }

  @Test
  void invokeAllKeepsOrderAndCancelsWhatTimesOut() throws Exception {
    ThreadPoolExecutor pool = pool(kind, 2, 2, 10);
    List<Future<Integer>> done = pool.invokeAll(List.of(() -> 1, () -> 2, () -> 3));
    assertThat(List.of(done.get(0).get(), done.get(1).get(), done.get(2).get()))
        .containsExactly(1, 2, 3);

    assertThat(pool.invokeAll(List.of(Executors.callable(blocker())), 5, MILLISECONDS))
        .singleElement()
        .matches(Future::isCancelled);
  }

  @Test
  void invokeAnyReturnsASuccessAndInterruptsTheRest() throws Exception {
    ThreadPoolExecutor pool = pool(kind, 3, 3, 10);
    Callable<Object> failing = Executors.callable(throwing(new IllegalStateException()));
    Callable<Object> winning =
        () -> {
          waitUntil(() -> blocked.get() == 1);
          return "won";
        };

    assertThat(pool.invokeAny(List.of(failing, Executors.callable(blocker()), winning)))
        .isEqualTo("won");
    waitUntil(() -> blocked.get() == 0);
  }

  @Test
  void invokeAnyReportsFailureAndTimeout() {
    ThreadPoolExecutor pool = pool(kind, 2, 2, 10);
    RuntimeException failure = new IllegalStateException();
    Callable<Object> failing = Executors.callable(throwing(failure));

    assertThatThrownBy(() -> pool.invokeAny(List.of(failing, failing)))
        .isInstanceOf(ExecutionException.class)
        .cause()
        .isSameAs(failure);
    assertThatThrownBy(
            () -> pool.invokeAny(List.of(Executors.callable(blocker())), 5, MILLISECONDS))
        .isInstanceOf(TimeoutException.class);
  }
}
