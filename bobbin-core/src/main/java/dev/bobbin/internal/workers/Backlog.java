package dev.bobbin.internal.workers;

import org.jspecify.annotations.Nullable;

/** What a {@link WorkerSet} needs to know of the work that it serves. */
public interface Backlog {
  /** Creates the source from which a new worker will take its tasks. */
  TaskSource newTaskSource();

  /** Whether the tasks need more than this many threads, so that an idle worker must stay. */
  boolean needsMoreThan(int threads);

  /** Counts a task as dropped, and cancels its future. Does nothing for null. */
  void drop(@Nullable Runnable task);

  /** Whether no task is queued. Asked only after shutdown, when none can be accepted. */
  boolean isDrained();
}
