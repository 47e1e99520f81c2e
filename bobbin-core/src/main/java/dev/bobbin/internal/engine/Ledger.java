package dev.bobbin.internal.engine;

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
  private final NotReady notReady;

  private final Tally completed = new Tally();

  /** Shows {@link #runnable} that a task changed lanes while it was counting. */
  private final PaddedLong returns = new PaddedLong();

  /** Slots that were filled, and stand for no new task. */
  private final PaddedLong notAccepted = new PaddedLong();

  /** A past value of {@link #departed()}, which keeps submitters off the workers' cache lines. */
  private final PaddedLong departedHint = new PaddedLong();

  Ledger(Lanes lanes, NotReady notReady) {
    this.notReady = notReady;
    this.lanes = lanes;
  }

  /** Returns the means by which one worker counts the tasks that it completes. */
  Tally.Hand newCompletionCounter() {
    return completed.new Hand();
  }

  /** Call this when a task has its new slot, before it counts as gone from where it was. */
  void countReturn() {
    returns.addAndGet(1);
  }

  /** Counts slots that stand for no new task: one that moves, or is refused after all. */
  void countNotAccepted(int slots) {
    notAccepted.addAndGet(slots);
  }

  long accepted() {
    long appended = lanes.normal.appended() + lanes.cameBack();
    return appended - notAccepted.get() - lanes.cancelledReservations.get();
  }

  long completed() {
    return completed.sum();
  }

  /** Returns a number that is at most {@link #departed()}, and cheap to read. */
  long departedAtLeast() {
    return departedHint.get();
  }

  /** Returns how many tasks have left the pool. */
  long departed() {
    // A task comes back before it is counted as gone, so in this order the sum can only err low.
    long departed = completed.sum() + lanes.removed() - lanes.cameBack();
    if (departed != departedHint.get()) {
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
    long appended = lanes.normal.appended() + lanes.cameBack();
    return Math.max(0, appended - completed.sum() - lanes.removed());
  }

  /** Like {@link #held}, without the tasks that are not ready: these need a thread. */
  long runnable() {
    // Read in this order, a task that is moving in or out may count, and no other is missed.
    long added = notReady.added();
    long returnsBefore = returns.get();
    long held = held();
    return Math.max(0, held + returns.get() - returnsBefore + notReady.takenOff() - added);
  }
}
