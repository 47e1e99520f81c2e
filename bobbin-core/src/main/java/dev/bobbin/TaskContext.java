package dev.bobbin;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * Carries thread-local state, such as a request's id, from the thread that submits a task to the
 * thread that runs it. See {@link ThreadPoolBuilder#context}.
 */
@FunctionalInterface
public interface TaskContext {
  /**
   * Called on the submitter. What it throws goes to the submitter, and the task is not accepted.
   */
  Snapshot capture();

  /** What was captured. It is restored for each run of the task, and for each of its callbacks. */
  @FunctionalInterface
  interface Snapshot {
    /**
     * Called on the runner, before the body. If it throws, the task fails.
     *
     * @return what puts the runner's own context back, and is closed after the body
     */
    AutoCloseable restore();
  }

  /** Returns a context that carries the value of one thread-local. */
  static <T extends @Nullable Object> TaskContext of(ThreadLocal<T> local) {
    requireNonNull(local, "local is null");
    return () -> {
      T captured = local.get();
      return () -> {
        T own = local.get();
        local.set(captured);
        return () -> local.set(own);
      };
    };
  }
}
