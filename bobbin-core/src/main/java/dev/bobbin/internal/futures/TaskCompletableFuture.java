package dev.bobbin.internal.futures;

import dev.bobbin.internal.support.Deadline;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A {@link CompletableFuture} that ends as a task does. A worker that waits on it helps, or detects
 * a deadlock, as it would on the task itself.
 */
final class TaskCompletableFuture<T extends @Nullable Object> extends CompletableFuture<T> {
  private final TaskFuture<T> task;

  /** A wait that will end by itself is no deadlock. */
  private volatile boolean hasTimeLimit;

  TaskCompletableFuture(TaskFuture<T> task) {
    this.task = task;
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    task.cancel(mayInterruptIfRunning);
    return super.cancel(mayInterruptIfRunning);
  }

  @Override
  public CompletableFuture<T> orTimeout(long timeout, TimeUnit unit) {
    hasTimeLimit = true;
    return super.orTimeout(timeout, unit);
  }

  @Override
  public CompletableFuture<T> completeOnTimeout(T value, long timeout, TimeUnit unit) {
    hasTimeLimit = true;
    return super.completeOnTimeout(value, timeout, unit);
  }

  @Override
  public T get() throws InterruptedException, ExecutionException {
    awaitAsWorker();
    return super.get();
  }

  @Override
  public T join() {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          awaitAsWorker();
          return super.join();
        } catch (InterruptedException interrupt) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The stage only fires the signal.
  private void awaitAsWorker() throws InterruptedException {
    if (!isDone() && task.scope.workerWaits.callerIsWorker()) {
      Signal done = new Signal(task.scope, () -> hasTimeLimit ? null : task);
      handle((result, failure) -> {
        done.fire();
        return done;
      });
      done.awaitEnd(Deadline.FOREVER);
    }
  }
}
