package dev.bobbin.internal.engine;

import dev.bobbin.internal.queue.TaskQueue;
import dev.bobbin.internal.support.PaddedLong;

/**
 * Counts the tasks that a pool holds: appended, less completed, less removed.
 *
 * <p>Bounds and growth follow from that one number and not from the queue's length. It does not
 * change when a worker takes a task, so it is exact however slowly threads start or wake.
 */
final class Ledger {
  private final TaskQueue queue;

  /** Written by workers, once a task. */
  private final PaddedLong completed = new PaddedLong();

  /** A past value of {@link #departed()}, which keeps submitters off the workers' cache line. */
  private final PaddedLong departedHint = new PaddedLong();

  Ledger(TaskQueue queue) {
    this.queue = queue;
  }

  /** Counts a task as completed, and returns the new total. */
  long complete() {
    return completed.addAndGet(1);
  }

  long completed() {
    return completed.get();
  }

  /** Returns a number that is at most {@link #departed()}, and cheap to read. */
  long departedAtLeast() {
    return departedHint.getHint();
  }

  /** Returns how many tasks have left the pool. */
  long departed() {
    long departed = completed.get() + queue.removed();
    if (departed != departedHint.getHint()) {
      departedHint.setHint(departed);
    }
    return departed;
  }

  /** Returns how many tasks are in the pool, running or not. */
  long held() {
    // Appended first: in the other order, tasks that came and went meanwhile would be counted.
    long appended = queue.appended();
    return Math.max(0, appended - completed.get() - queue.removed());
  }
}
