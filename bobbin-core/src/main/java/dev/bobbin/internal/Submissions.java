package dev.bobbin.internal;

import dev.bobbin.ThreadPool;
import dev.bobbin.internal.dispatch.PoolTask;
import dev.bobbin.internal.futures.CompletionServices;
import dev.bobbin.internal.support.Overrides;
import org.jspecify.annotations.Nullable;

/** Pairs each future from one pool's {@code newTaskFor} with the {@code execute} that follows. */
public final class Submissions {
  private static final Overrides OVERRIDES_EXECUTE =
      new Overrides(ThreadPool.class, "execute", Runnable.class);

  private final Pool pool;
  private final boolean userSeesTasks;

  /** Needs no ordering, as only a thread that has set it depends on it. */
  private boolean hasMadeTasks;

  /** The subclass is null unless the pool's class is a user's. */
  public Submissions(Pool pool, @Nullable Class<?> subclass) {
    this.pool = pool;
    this.userSeesTasks = subclass != null && OVERRIDES_EXECUTE.get(subclass);
  }

  /** See {@link Pool#newTask}. */
  public <T extends @Nullable Object> PoolTask<T> newTask(Object body, @Nullable Object result) {
    if (!hasMadeTasks) {
      hasMadeTasks = true;
    }
    PoolTask<T> task = pool.newTask(body, result);
    CompletionServices.noteMade(task);
    return task;
  }

  /** Returns what {@code execute} is to queue for a task. */
  public Runnable asQueued(Runnable task) {
    return hasMadeTasks ? CompletionServices.pair(task, userSeesTasks) : task;
  }
}
