package dev.bobbin.internal.workers;

import org.jspecify.annotations.Nullable;

/** One worker's line to the queue. Only that worker calls it, unless a method says otherwise. */
public interface Feed {
  /** Waits for a task. Returns null when the worker has retired or the pool has no more for it. */
  @Nullable Runnable next();

  /** Returns when the task just taken was queued, or {@link Watcher#UNKNOWN}. */
  long queuedAt(Runnable task);

  /** Records that the worker is done with its task. */
  void taskEnded();

  /** Makes an idle worker read the limits and the run state again. Any thread may call this. */
  void rouse();
}
