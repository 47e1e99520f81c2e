package dev.bobbin.internal.futures;

import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** An object that the pool has wrapped around what a user submitted. */
public interface Wrapper {
  /** Returns what is inside, or null once that reference has been cleared. */
  @Nullable Object wrapped();

  /** Looks through wrappers, but not past a future that has a name. */
  static Object innermost(Object task) {
    if (task instanceof TaskFuture<?> named && named.name() != null) {
      return task;
    }
    Object inner =
        task instanceof Wrapper wrapper ? wrapper.wrapped() : CompletionServices.futureIn(task);
    return inner == null ? task : innermost(inner);
  }

  /**
   * A runnable with a result.
   *
   * @param <T> the type of the result
   */
  record WithResult<T extends @Nullable Object>(Runnable wrapped, @Nullable T result)
      implements Callable<T>, Wrapper {
    public WithResult {
      Objects.requireNonNull(wrapped, "task is null");
    }

    @Override
    @SuppressWarnings("NullAway") // The result is null only where T allows it.
    public T call() {
      wrapped.run();
      return result;
    }
  }
}
