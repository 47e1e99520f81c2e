package dev.bobbin.internal.futures;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Implements a task's {@code onComplete} and {@code toCompletableFuture}. */
public final class Outcomes {
  private Outcomes() {}

  public static <T extends @Nullable Object> void tell(
      TaskFuture<T> future, BiConsumer<? super @Nullable T, ? super @Nullable Throwable> callback) {
    Objects.requireNonNull(callback, "callback is null");
    whenDone(
        future,
        () -> {
          if (future.hasSucceeded()) {
            callback.accept(future.result(), null);
          } else {
            callback.accept(null, future.readFailure());
          }
        });
  }

  public static <T extends @Nullable Object> CompletableFuture<T> toCompletableFuture(
      TaskFuture<T> future) {
    CompletableFuture<T> stage = new TaskCompletableFuture<>(future);
    Runnable complete =
        () -> {
          if (future.hasSucceeded()) {
            stage.complete(future.result());
          } else if (!stage.isDone()) {
            stage.completeExceptionally(future.readFailure());
          }
        };
    // Unless that would run a user's stages, a stop ends it at once and not with the callbacks.
    Callbacks.Quick cancelIfAlone =
        () -> {
          if (future.isCancelled() && stage.getNumberOfDependents() == 0) {
            complete.run();
          }
        };
    future.whenDone(cancelIfAlone);
    whenDone(future, complete);
    return stage;
  }

  private static void whenDone(TaskFuture<?> future, Runnable callback) {
    future.whenDone(ContextualTask.aroundCallback(future, callback));
  }
}
