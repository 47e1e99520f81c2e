package dev.bobbin;

import dev.bobbin.internal.futures.Outcomes;
import dev.bobbin.internal.futures.TaskFuture;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Makes a {@link Task} of each kind of {@link TaskFuture}, which knows nothing of the API. */
sealed interface TaskFace<T extends @Nullable Object> extends Task<T>
    permits PoolTask, LaneTask, ControlledTask {
  @SuppressWarnings("unchecked") // Each permitted class is one.
  private TaskFuture<T> future() {
    return (TaskFuture<T>) this;
  }

  @Override
  default Status status() {
    // Asked in the order of a task's life, so that each answer was true at some moment.
    if (!future().isClaimed()) {
      return Status.QUEUED;
    }
    if (!isDone()) {
      return Status.RUNNING;
    }
    if (isCancelled()) {
      return Status.CANCELLED;
    }
    return future().hasSucceeded() ? Status.SUCCEEDED : Status.FAILED;
  }

  @Override
  default Task<T> onComplete(
      BiConsumer<? super @Nullable T, ? super @Nullable Throwable> callback) {
    Outcomes.tell(future(), callback);
    return this;
  }

  @Override
  default CompletableFuture<T> toCompletableFuture() {
    return Outcomes.mirror(future());
  }

  static String describe(Task<?> task) {
    return "Task@" + Integer.toHexString(task.hashCode()) + "[" + task.status() + "]";
  }
}
