package dev.bobbin.cluster;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.bobbin.ThreadPool;
import dev.bobbin.cluster.TaskFailedException.Reason;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The future of a task on a {@link ClusterQueue}. If it fails, the cause is a {@link
 * TaskFailedException}. While the server is away it waits, since the task may yet run.
 *
 * @param <R> the result
 */
public final class ClusterTask<R extends @Nullable Object> implements Future<R> {
  private static final int CALLBACK_THREADS = 64;

  /** Users' stages run here, so that one which blocks holds up no result. */
  private static final Executor CALLBACKS =
      ThreadPool.builder("bobbin-cluster-callbacks")
          .threads(0, CALLBACK_THREADS)
          .queueCapacity(Integer.MAX_VALUE)
          .keepAlive(Duration.ofSeconds(5))
          .threadFactory(ClusterTask::callbackThread)
          .build();

  private final Client client;
  private final TaskType<?, R> type;
  private final Watchlist.Watch watch;

  ClusterTask(Client client, TaskType<?, R> type, Watchlist.Watch watch) {
    this.client = client;
    this.type = type;
    this.watch = watch;
  }

  /** Returns the task's id, by which any client can {@linkplain ClusterQueue#find find} it. */
  public String id() {
    return watch.id;
  }

  @Override
  public R get() throws InterruptedException, ExecutionException {
    return resultOf(watch.outcome.get());
  }

  @Override
  public R get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    return resultOf(watch.outcome.get(timeout, unit));
  }

  @Override
  public boolean isDone() {
    return watch.outcome.isDone();
  }

  @Override
  public boolean isCancelled() {
    return isDone() && watch.outcome.join().isCancelled();
  }

  /**
   * Cancels the task for every client, as {@link ClusterQueue#cancel} does. It never interrupts.
   *
   * @throws ServerException if the server does not answer in time
   */
  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    if (isDone()) {
      return false;
    }
    client.cancel(watch);
    return isCancelled();
  }

  /**
   * Returns a future that ends as this one does, on a thread of a pool that is kept for callbacks
   * or on one that waits for it. Cancelling it does not cancel the task.
   */
  public CompletableFuture<R> toCompletableFuture() {
    return new Copy().follow();
  }

  private R resultOf(Outcome outcome) throws ExecutionException {
    if (outcome.isCancelled()) {
      throw new CancellationException("Task " + Format.quote(id()) + " was cancelled");
    }
    if (outcome.failure() != null) {
      throw failure(outcome.reason(), outcome.text());
    }
    try {
      return Format.result(type, outcome.text());
    } catch (JsonProcessingException unreadable) {
      throw failure(Reason.BAD_RESULT, unreadable.getOriginalMessage());
    }
  }

  private ExecutionException failure(Reason reason, String detail) {
    return new ExecutionException(new TaskFailedException(id(), reason, detail));
  }

  private static Thread callbackThread(Runnable work) {
    Thread thread = new Thread(null, work, "bobbin-cluster-callback", 0, false);
    thread.setDaemon(true);
    return thread;
  }

  @Override
  public String toString() {
    return type + " " + Format.quote(id()) + (isDone() ? " (done)" : "");
  }

  /** Whoever waits for it also completes it, as every callback thread may be such a waiter. */
  private final class Copy extends CompletableFuture<R> {
    /** The task has ended, or the user has ended this copy. */
    private final CompletableFuture<Boolean> ready = new CompletableFuture<>();

    @SuppressWarnings("FutureReturnValueIgnored") // Whatever goes wrong goes to this copy.
    Copy follow() {
      whenComplete((result, failure) -> ready.complete(true));
      watch.outcome.thenRun(() -> ready.complete(true));
      watch.outcome.thenRunAsync(this::settle, CALLBACKS);
      return this;
    }

    @Override
    public R join() {
      if (!isDone()) {
        ready.join();
        settle();
      }
      return super.join();
    }

    @Override
    public R get() throws InterruptedException, ExecutionException {
      if (!isDone()) {
        ready.get();
        settle();
      }
      return super.get();
    }

    @Override
    public R get(long timeout, TimeUnit unit)
        throws InterruptedException, ExecutionException, TimeoutException {
      if (!isDone()) {
        ready.get(timeout, unit);
        settle();
      }
      return super.get();
    }

    private void settle() {
      if (isDone()) {
        return;
      }
      try {
        complete(resultOf(watch.outcome.join()));
      } catch (ExecutionException failed) {
        completeExceptionally(failed.getCause());
      } catch (RuntimeException | Error cancelledOrWorse) {
        completeExceptionally(cancelledOrWorse);
      }
    }
  }
}
