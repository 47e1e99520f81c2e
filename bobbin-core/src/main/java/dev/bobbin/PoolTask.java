package dev.bobbin;

import dev.bobbin.internal.futures.FutureScope;
import dev.bobbin.internal.futures.Outcomes;
import dev.bobbin.internal.futures.TaskFuture;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Gives a {@link TaskFuture} its public face. */
final class PoolTask<T extends @Nullable Object> extends TaskFuture<T> implements Task<T> {
  PoolTask(FutureScope scope, Callable<T> body) {
    super(scope, body);
  }

  PoolTask(FutureScope scope, Runnable body, @Nullable T result) {
    super(scope, body, result);
  }

  @Override
  public Status status() {
    return statusOf(this);
  }

  @Override
  public Task<T> onComplete(BiConsumer<? super @Nullable T, ? super @Nullable Throwable> callback) {
    Outcomes.tell(this, callback);
    return this;
  }

  @Override
  public CompletableFuture<T> toCompletableFuture() {
    return Outcomes.mirror(this);
  }

  @Override
  public String toString() {
    return describe(this);
  }

  static Status statusOf(TaskFuture<?> task) {
    // Asked in the order of a task's life, so that each answer was true at some moment.
    if (!task.isClaimed()) {
      return Status.QUEUED;
    }
    if (!task.isDone()) {
      return Status.RUNNING;
    }
    if (task.isCancelled()) {
      return Status.CANCELLED;
    }
    return task.hasSucceeded() ? Status.SUCCEEDED : Status.FAILED;
  }

  static String describe(Task<?> task) {
    return "Task@" + Integer.toHexString(task.hashCode()) + "[" + task.status() + "]";
  }
}
