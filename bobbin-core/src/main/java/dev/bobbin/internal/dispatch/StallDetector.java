package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.queue.TaskQueue;

/**
 * Lets submitters notice a searcher that has lost its core. Nobody else is woken while it counts as
 * searching, so each later task would wait with it.
 *
 * <p>Submitters share one sample and may race on it. A wrong answer costs one wake, never a task.
 */
final class StallDetector {
  /** Three times what a wake takes ({@code latency-sleep}). */
  private static final long PATIENCE_NANOS = 20_000;

  /** Looks grow rarer up to this, which keeps the clock to a hundredth of {@code flood}. */
  private static final int MOST_TASKS_BETWEEN_LOOKS = 256;

  /** Workers that complete this many between two samples do not need the searcher. */
  private static final long TASKS_THAT_SHOW_PROGRESS = 8;

  private final TaskQueue tasks;
  private final TaskCount count;
  private volatile long nextLook;
  private volatile long sampledAppended;
  private volatile long sampledCompleted;
  private volatile long sampledAt = System.nanoTime();

  StallDetector(TaskQueue tasks, TaskCount count) {
    this.tasks = tasks;
    this.count = count;
  }

  /** Takes the number of tasks ever appended, up to the caller's. So do the next two methods. */
  boolean isDue(long appended) {
    return appended >= nextLook;
  }

  /** Call this when a search has just begun. */
  void sample(long appended) {
    nextLook = appended + 1;
    sampledAppended = appended;
    sampledCompleted = count.completed();
    sampledAt = System.nanoTime();
  }

  boolean findsSearchStalled(long appended) {
    if (System.nanoTime() - sampledAt < PATIENCE_NANOS) {
      nextLook = appended + Math.min(appended - sampledAppended, MOST_TASKS_BETWEEN_LOOKS);
      return false;
    }
    boolean stalled =
        count.completed() - sampledCompleted < TASKS_THAT_SHOW_PROGRESS
            && tasks.hasTaskBefore(sampledAppended);
    sample(appended);
    return stalled;
  }
}
