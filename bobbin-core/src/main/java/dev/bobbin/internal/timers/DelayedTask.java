package dev.bobbin.internal.timers;

import dev.bobbin.internal.futures.Callbacks;
import dev.bobbin.internal.retry.TaskWithAttempts;

/** The timer of a task with {@code delay} or {@code at}. Users see only that task. */
public final class DelayedTask extends TaskTimer {
  private final TaskWithAttempts<?> task;

  public DelayedTask(Timers timers, TaskWithAttempts<?> task, Start start) {
    super(timers);
    this.task = task;
    task.waitForItsTime(null);
    aimAt(start);
  }

  @Override
  public boolean schedule() {
    // A quick callback, so that a stop which defers the others leaves no timer behind.
    task.whenDone((Callbacks.Quick) () -> cancel(false));
    return super.schedule();
  }

  @Override
  void letTaskIn() {
    task.enterWhenDue();
  }

  @Override
  Runnable visibleTask() {
    return task;
  }
}
