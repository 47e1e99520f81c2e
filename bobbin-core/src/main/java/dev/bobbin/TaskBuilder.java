package dev.bobbin;

import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A task that is described but not yet submitted. Made by {@link ThreadPool#task}.
 *
 * @param <T> the type of the result
 */
public final class TaskBuilder<T extends @Nullable Object> {
  private final Executor pool;
  private final Supplier<Task<T>> newTask;

  TaskBuilder(Executor pool, Supplier<Task<T>> newTask) {
    this.pool = pool;
    this.newTask = newTask;
  }

  /**
   * Gives the task to the pool. Each call submits it anew.
   *
   * @throws java.util.concurrent.RejectedExecutionException if the pool refuses it
   */
  public Task<T> submit() {
    Task<T> task = newTask.get();
    pool.execute(task);
    return task;
  }
}
