package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.queue.TaskQueue;
import dev.bobbin.internal.support.PaddedLong;
import dev.bobbin.internal.support.StripedCounter;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The one count of the tasks that a pool holds: accepted, less completed, less removed.
 *
 * <p>Bounds and growth follow from that number and not from the queue's length. It does not change
 * when a worker takes a task or a gate releases one, so it is exact however slowly threads start or
 * wake. Each part only ever rises, and the order in which they are read decides which way a sum can
 * err while tasks move.
 */
final class TaskCount {
  private final ReadyQueue ready;

  /** Its length counts every task that was ever accepted, but for those in local queues. */
  private final TaskQueue normal;

  private final StripedCounter completed = new StripedCounter();

  /** Each is a task completed, and the next of its key released and taken, in one step. */
  private final StripedCounter handovers = new StripedCounter();

  private final PaddedLong gated = new PaddedLong();

  /** The rest of {@link #gated}. It is raised under this object's monitor, which takes no call. */
  volatile long gatedOnAFullStack;

  private final PaddedLong released = new PaddedLong();
  private final AtomicLong readmitted = new AtomicLong();
  private final AtomicLong removedElsewhere = new AtomicLong();
  private final AtomicLong notAccepted = new AtomicLong();

  /** A past value of {@link #departed()}, which keeps submitters off the workers' cache lines. */
  private final PaddedLong departedHint = new PaddedLong();

  TaskCount(ReadyQueue ready, TaskQueue normal) {
    this.ready = ready;
    this.normal = normal;
  }

  // Events

  /** Returns the means by which one worker counts the tasks that it completes. */
  StripedCounter.Writer newCompletionCounter() {
    return completed.new Writer();
  }

  /** A task has entered a gate. Call this after it counts as held. */
  void gated() {
    gated(1);
  }

  void gated(long tasks) {
    gated.addAndGet(tasks);
  }

  /** A task is leaving a gate. Call this before it can be taken or counted as removed. */
  void released() {
    released(1);
  }

  void released(long tasks) {
    released.addAndGet(tasks);
  }

  StripedCounter.Writer newHandoverCounter() {
    return handovers.new Writer();
  }

  /** A task will make another attempt. Call this before the last one counts as completed. */
  void readmitted() {
    readmitted.incrementAndGet();
  }

  /** A task that had no slot in the ready queue has left the pool unrun. */
  void removed() {
    removedElsewhere.incrementAndGet();
  }

  /** A task that had a place was refused after all. */
  void notAccepted() {
    notAccepted.incrementAndGet();
  }

  /** A slot was reserved for no task. */
  void reservedForNothing() {
    removed();
    notAccepted();
  }

  // Sums

  private long appended() {
    return normal.appended() + ready.appendedLocally();
  }

  long accepted() {
    return appended() + readmitted.get() - notAccepted.get();
  }

  long completed() {
    return completed.sum() + handovers.sum();
  }

  /** Returns how many tasks have passed through a lock that workers would share. */
  long handovers() {
    return handovers.sum() + readmitted.get() + ready.takenFromGroups();
  }

  /** Returns how many tasks workers have ever taken. */
  long taken() {
    return ready.taken() + handovers.sum();
  }

  /** Returns how many tasks workers are running. */
  long running() {
    return Math.max(0, taken() - completed());
  }

  long removedSoFar() {
    return ready.removedFromSlots() + removedElsewhere.get();
  }

  /** Returns a number that is at most {@link #departed()}, and cheap to read. */
  long departedAtLeast() {
    return departedHint.get();
  }

  /** Returns how many tasks have left the pool. It errs low. */
  long departed() {
    long departed = completed() + removedSoFar() - readmitted.get();
    if (departed != departedHint.get()) {
      departedHint.setOpaque(departed);
    }
    return departed;
  }

  /** Like {@link #held}, but errs high: it misses no task, and may count some that have left. */
  long heldAtMost() {
    long departed = departed();
    return appended() - departed;
  }

  /** Returns how many tasks are in the pool, running or not. It errs low. */
  long held() {
    return Math.max(0, appended() + readmitted.get() - completed() - removedSoFar());
  }

  /** Returns how many tasks wait in gates. It errs low. */
  long inGates() {
    return Math.max(0, gated.get() + gatedOnAFullStack - released.get() - handovers.sum());
  }

  /** Returns how many tasks need a thread. It misses none that was ready before the call. */
  long runnable() {
    // Handovers are left out on both sides, as they change nothing here.
    long gatedBefore = gated.get() + gatedOnAFullStack;
    long held = appended() + readmitted.get() - completed.sum() - removedSoFar();
    return Math.max(0, held - gatedBefore + released.get());
  }
}
