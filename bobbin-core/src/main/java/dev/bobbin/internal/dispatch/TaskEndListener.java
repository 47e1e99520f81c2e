package dev.bobbin.internal.dispatch;

import org.jspecify.annotations.Nullable;

/** Is told of each task that a worker has run, or that has left the pool because it was ended. */
public interface TaskEndListener {
  /** The failure is one that the task passed on to its thread. */
  void ended(Runnable task, @Nullable Throwable failure);
}
