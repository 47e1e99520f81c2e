package dev.bobbin;

import dev.bobbin.internal.futures.FutureScope;
import dev.bobbin.internal.futures.TaskFuture;
import java.util.Objects;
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
    // Asked in the order of a task's life, so that each answer was true at some moment.
    if (!isClaimed()) {
      return Status.QUEUED;
    }
    if (!isDone()) {
      return Status.RUNNING;
    }
    if (isCancelled()) {
      return Status.CANCELLED;
    }
    return hasSucceeded() ? Status.SUCCEEDED : Status.FAILED;
  }

  @Override
  public Task<T> onComplete(BiConsumer<? super @Nullable T, ? super @Nullable Throwable> callback) {
    Objects.requireNonNull(callback, "callback is null");
    whenDone(
        () -> {
          if (hasSucceeded()) {
            callback.accept(result(), null);
          } else {
            callback.accept(null, readFailure());
          }
        });
    return this;
  }

  @Override
  public CompletableFuture<T> toCompletableFuture() {
    CompletableFuture<T> mirror =
        new CompletableFuture<>() {
          @Override
          public boolean cancel(boolean mayInterruptIfRunning) {
            PoolTask.this.cancel(mayInterruptIfRunning);
            return super.cancel(mayInterruptIfRunning);
          }
        };
    whenDone(
        () -> {
          if (hasSucceeded()) {
            mirror.complete(result());
          } else if (!mirror.isDone()) {
            mirror.completeExceptionally(readFailure());
          }
        });
    return mirror;
  }

  @Override
  public String toString() {
    return "Task@" + Integer.toHexString(hashCode()) + "[" + status() + "]";
  }
}
