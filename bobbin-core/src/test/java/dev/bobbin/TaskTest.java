package dev.bobbin;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bobbin.Task.Status;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class TaskTest extends PoolFixture {
  private final RuntimeException failure = new IllegalStateException("broken");
  private final ThreadPool pool = pool(builder().threads(1));

  @Test
  void statusFollowsTheTask() throws Exception {
    Task<Void> running = pool.task(blocker()).submit();
    Task<Void> failing = pool.task(throwing(failure)).submit();
    waitUntil(() -> blocked.get() == 1);
    assertThat(running.status()).isEqualTo(Status.RUNNING);
    assertThat(failing.status()).isEqualTo(Status.QUEUED);

    release();

    assertThatThrownBy(failing::get).isInstanceOf(ExecutionException.class).hasCause(failure);
    assertThat(running.cancel(true)).isFalse();
    assertThat(running.status()).isEqualTo(Status.SUCCEEDED);
    assertThat(failing.status()).isEqualTo(Status.FAILED);
  }

  @Test
  void submitReturnsTheTaskThatIsQueued() {
    occupy(pool, 1);
    Future<?> future = pool.submit(NOTHING);
    assertThat(pool.getQueue().peek()).isSameAs(future).isInstanceOf(Task.class);
  }

  @Test
  void taskCancelledInTheQueueNeverRuns() throws Exception {
    occupy(pool, 1);
    AtomicBoolean ran = new AtomicBoolean();
    Task<Void> task = pool.task(() -> ran.set(true)).submit();
    Caller<Void> reader = waiting(task::get);

    assertThat(task.cancel(true)).isTrue();

    assertThat(task.cancel(true)).isFalse();
    assertThat(reader.failure()).isInstanceOf(CancellationException.class);
    finish(pool);
    assertThat(task.status()).isEqualTo(Status.CANCELLED);
    assertThat(ran).isFalse();
  }

  @Test
  void cancelInterruptsOnlyWhenAsked() throws Exception {
    Task<Void> interrupted = pool.task(blocker()).submit();
    waitUntil(() -> blocked.get() == 1);
    interrupted.cancel(true);
    waitUntil(() -> blocked.get() == 0);

    AtomicBoolean sawInterrupt = new AtomicBoolean(true);
    Future<?> spared =
        pool.submit(() -> {
          blocker().run();
          sawInterrupt.set(Thread.interrupted());
        });
    waitUntil(() -> blocked.get() == 1);
    spared.cancel(false);

    finish(pool);
    assertThat(sawInterrupt).isFalse();
    assertThat(spared).isCancelled();
  }

  @Test
  void readersCanGiveUpWithoutDisturbingOthers() throws Exception {
    Task<Void> task = pool.task(blocker()).submit();
    Caller<Void> patient = waiting(task::get);
    Caller<Void> interrupted = waiting(() -> task.get(1, HOURS));

    assertThatThrownBy(() -> task.get(1, MILLISECONDS)).isInstanceOf(TimeoutException.class);
    assertThatThrownBy(() -> task.get(Long.MIN_VALUE, HOURS)).isInstanceOf(TimeoutException.class);
    interrupted.thread().interrupt();
    assertThat(interrupted.failure()).isInstanceOf(InterruptedException.class);

    release();
    assertThat(patient.result()).isNull();
  }

  @Test
  void callbacksRunOnceInOrderAndOneThatThrowsIsLogged() throws Exception {
    occupy(pool, 1);
    List<String> calls = new CopyOnWriteArrayList<>();
    Task<String> task =
        pool.task(() -> "result")
            .submit()
            .onComplete((result, thrown) -> calls.add("first " + result + " " + thrown))
            .onComplete((result, thrown) -> throwing(failure).run())
            .onComplete((result, thrown) -> calls.add("third"));

    finish(pool);
    task.onComplete((result, thrown) -> calls.add("late " + result));

    assertThat(calls).containsExactly("first result null", "third", "late result");
    assertThat(timesLogged(failure)).isEqualTo(1);
  }

  @Test
  void callbackThatRacesWithTheEndRunsExactlyOnce() throws Exception {
    AtomicInteger calls = new AtomicInteger();
    for (int i = 0; i < 50_000; i++) {
      pool.task(NOTHING).submit().onComplete((result, thrown) -> calls.incrementAndGet()).get();
    }
    finish(pool);
    assertThat(calls).hasValue(50_000);
  }

  @Test
  void completableFutureMirrorsEachEnd() throws Exception {
    assertThat(pool.task(() -> 3).submit().toCompletableFuture().get()).isEqualTo(3);
    assertThatThrownBy(pool.task(throwing(failure)).submit().toCompletableFuture()::get)
        .hasCause(failure);

    Task<Void> first = pool.task(blocker()).submit();
    Task<Void> second = pool.task(blocker()).submit();
    CompletableFuture<Void> mirror = second.toCompletableFuture();
    second.cancel(false);
    assertThat(mirror).isCancelled();
    assertThat(first.toCompletableFuture().cancel(true)).isTrue();
    assertThat(first.status()).isEqualTo(Status.CANCELLED);
  }

  @Test
  void unreadFailureIsLoggedOnceWhenItsFutureIsCollected() throws Exception {
    pool.submit(throwing(failure));

    waitUntil(() -> {
      System.gc();
      return timesLogged(failure) > 0;
    });

    finish(pool);
    assertThat(timesLogged(failure)).isEqualTo(1);
  }

  @Test
  void failureThatRefersToItsFutureIsLetGoOnceRead() {
    WeakReference<Future<?>> future = failWithReferenceToTheFuture();

    assertThatThrownBy(future.get()::get).isInstanceOf(ExecutionException.class);

    waitUntilCollected(future);
    assertThat(logged).isEmpty();
  }

  @Test
  void failureThatRefersToItsFutureIsLoggedAndLetGoBeforeTheHeapRunsOut() {
    WeakReference<Future<?>> future = failWithReferenceToTheFuture();

    waitUntil(() -> {
      assertThatThrownBy(() -> new long[1 << 30].clone()).isInstanceOf(OutOfMemoryError.class);
      return !logged.isEmpty();
    });

    assertThat(future.get()).isNull();
    assertThat(logged.get(0).getThrown()).hasMessageContaining("JobFailed: job 7");
  }

  private WeakReference<Future<?>> failWithReferenceToTheFuture() {
    class JobFailed extends RuntimeException {
      transient Future<?> future;

      JobFailed() {
        super("job 7");
      }
    }
    JobFailed thrown = new JobFailed();
    thrown.future = pool.submit(throwing(thrown));
    waitUntil(thrown.future::isDone);
    return new WeakReference<>(thrown.future);
  }

  @Test
  void failuresThatAreReadLaterDoNotCostAnUnreadOneItsStackTrace() throws Exception {
    List<Future<?>> batch = new ArrayList<>();
    for (int i = 0; i < 300; i++) {
      batch.add(pool.submit(throwing(new ArithmeticException())));
    }
    Future<?> unread = pool.submit(throwing(failure));
    waitUntil(unread::isDone);
    batch.forEach(future -> assertThatThrownBy(future::get).isInstanceOf(ExecutionException.class));

    finish(pool);

    assertThat(logged).singleElement().matches(line -> line.getThrown() == failure);
  }

  @Test
  void invokeAllDoesNotCountAsReading() throws Exception {
    occupy(pool, 1);
    Caller<?> caller =
        waiting(() -> pool.invokeAll(List.of(Executors.callable(throwing(failure)))));
    finish(pool);
    assertThat(timesLogged(failure)).isEqualTo(1);
    assertThat(caller.result()).isNotNull();
  }

  @Test
  void onlyUnreadFailuresAreLoggedInTheEnd() throws Exception {
    RuntimeException read = new IllegalStateException("read");
    Future<?> unread = pool.submit(throwing(failure));
    pool.task(throwing(read)).submit().onComplete((result, thrown) -> {});
    assertThatThrownBy(pool.submit(throwing(read))::get).hasCause(read);

    finish(pool);

    assertThat(timesLogged(failure)).isEqualTo(1);
    assertThat(timesLogged(read)).isZero();
    assertThatThrownBy(unread::get).hasCause(failure);
  }

  @Test
  void askingForTheStateDoesNotReadAFailure() throws Exception {
    Future<?> failed = pool.submit(throwing(failure));
    Future<String> succeeded = pool.submit(() -> "done");
    Future<?> cancelled = pool.submit(blocker());
    assertThat(cancelled.state()).isEqualTo(Future.State.RUNNING);
    cancelled.cancel(true);
    waitUntil(() -> failed.state() == Future.State.FAILED);

    finish(pool);

    assertThat(timesLogged(failure)).isEqualTo(1);
    assertThat(failed.exceptionNow()).isSameAs(failure);
    assertThat(succeeded.resultNow()).isEqualTo("done");
    assertThat(cancelled.state()).isEqualTo(Future.State.CANCELLED);
  }
}
