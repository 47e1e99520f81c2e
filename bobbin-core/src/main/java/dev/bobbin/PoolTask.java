package dev.bobbin;

import dev.bobbin.internal.futures.FutureScope;
import dev.bobbin.internal.futures.TaskFuture;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** A task with no option. */
final class PoolTask<T extends @Nullable Object> extends TaskFuture<T> implements TaskFace<T> {
  PoolTask(FutureScope scope, Callable<T> body) {
    super(scope, body);
  }

  PoolTask(FutureScope scope, Runnable body, @Nullable T result) {
    super(scope, body, result);
  }

  @Override
  public String toString() {
    return TaskFace.describe(this);
  }
}
