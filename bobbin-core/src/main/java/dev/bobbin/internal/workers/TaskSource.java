package dev.bobbin.internal.workers;

import org.jspecify.annotations.Nullable;

/** Where one worker gets its tasks. Only that worker calls it, unless a method says otherwise. */
public interface TaskSource {
  /** Waits for a task. Returns null when the worker has retired or the pool has no more for it. */
  @Nullable Runnable next();

  /** Returns when the task just taken was queued, or {@link TaskObserver#UNKNOWN}. */
  long queuedAt(Runnable task);

  /**
   * Records that the worker is done with its task.
   *
   * @return a task that the worker has now taken, and must run before it asks for another; or null
   */
  @Nullable Runnable taskEnded(Runnable task);

  /** Makes an idle worker read the limits and the run state again. Any thread may call this. */
  void wake();
}
