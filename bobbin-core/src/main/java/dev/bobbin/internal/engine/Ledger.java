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
  private final Lanes lanes;

  private final Tally completed = new Tally();

  /** A past value of {@link #departed()}, which keeps submitters off the workers' cache lines. */
  private final PaddedLong departedHint = new PaddedLong();

  Ledger(Lanes lanes) {
    this.lanes = lanes;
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
    long departed = completed.sum() + lanes.removed();
    if (departed != departedHint.getOpaque()) {
      departedHint.setOpaque(departed);
    }
    return departed;
  }

  /** Like {@link #held}, but errs upwards: it misses no task, and may count some that have left. */
  long heldAtMost() {
    long departed = departed();
    return lanes.normal.appended() - departed;
  }

  /**
   * Returns how many tasks are in the pool, running or not. While they come and go, it errs low.
   */
  long held() {
    // Appended first: in the other order, tasks that came and went meanwhile would be counted.
    long appended = lanes.normal.appended();
    return Math.max(0, appended - completed.sum() - lanes.removed());
  }

  /**
   * Like {@link #held}, without the tasks that are aside: these are the ones that need a thread.
   */
  long runnable() {
    TaskQueue aside = lanes.queueOf(Lane.ASIDE);
    if (aside == null) {
      return held();
    }
    // Read in this order, a task that is moving in or out may count, and no other is missed.
    long putAside = aside.appended();
    long held = held();
    return Math.max(0, held + aside.removed() - putAside);
  }

  /** Returns how many tasks workers have ever taken. */
  long taken() {
    long taken = 0;
    for (Lane lane : Lane.values()) {
      TaskQueue queue = lanes.queueOf(lane);
      taken += queue == null ? 0 : queue.taken();
    }
    return taken;
  }
}
