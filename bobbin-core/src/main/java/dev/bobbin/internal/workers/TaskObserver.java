package dev.bobbin.internal.workers;

/** Watches a pool's tasks and threads. It throws nothing of its own, unless the stack is full. */
public interface TaskObserver {
  /** Stands for a task's enqueue time when that was not recorded. */
  long UNKNOWN = 0;

  void accepted(Runnable task);

  void refused(Runnable task);

  /** Runs the task, and passes on what that throws. The time is a {@link System#nanoTime}. */
  void run(Runnable task, long queuedAt);

  void threadStarted();

  void threadEnded();
}
