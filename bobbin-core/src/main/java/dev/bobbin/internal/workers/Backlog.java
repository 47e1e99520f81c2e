package dev.bobbin.internal.workers;

import org.jspecify.annotations.Nullable;

/** What a {@link WorkerSet} needs to know of the work that it serves. */
public interface Backlog {
  /** Opens the line from which a new worker will take its tasks. */
  TaskSource newTaskSource();

  /** Whether an idle worker must stay, if its leaving would bring the workers down to this size. */
  boolean needsMoreThan(int threads);

  /** Books a task that will never run, and tells those who wait on it. Null is no task. */
  void drop(@Nullable Runnable task);

  /** Whether no task is queued. Asked only after shutdown, when none can be accepted. */
  boolean isDrained();
}
