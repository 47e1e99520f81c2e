package dev.bobbin.internal.engine;

import dev.bobbin.internal.queue.TaskQueue;
import dev.bobbin.internal.support.PaddedLong;
import dev.bobbin.internal.support.Tally;

/**
 * Counts the tasks that a pool holds: appended, less completed, less removed.
 *
 * <p>Bounds and growth follow from that one number and not from the queue's length. It does not
 * change when a worker takes a task, so it is exact however slowly threads start or wake.
 */
final class Ledger {
  private final TaskQueue queue;

  private final Tally completed = new Tally();

  /** A past value of {@link #departed()}, which keeps submitters off the workers' cache lines. */
  private final PaddedLong departedHint = new PaddedLong();

  Ledger(TaskQueue queue) {
    this.queue = queue;
  }

  /** Returns the means by which one worker counts the tasks that it completes. */
  Tally.Hand newCompletionCounter() {
    return completed.new Hand();
  }

  long completed() {
    return completed.sum();
  }

  /** Returns a number that is at most {@link #departed()}, and cheap to read. */
  long departedAtLeast() {
    return departedHint.getOpaque();
  }

  /** Returns how many tasks have left the pool. */
  long departed() {
    long departed = completed.sum() + queue.removed();
    if (departed != departedHint.getOpaque()) {
      departedHint.setOpaque(departed);
    }
    return departed;
  }

  /** Like {@link #held}, but errs upwards: it misses no task, and may count some that have left. */
  long heldAtMost() {
    long departed = departed();
    return queue.appended() - departed;
  }

  /**
   * Returns how many tasks are in the pool, running or not. While they come and go, it errs low.
   */
  long held() {
    // Appended first: in the other order, tasks that came and went meanwhile would be counted.
    long appended = queue.appended();
    return Math.max(0, appended - completed.sum() - queue.removed());
  }
}
