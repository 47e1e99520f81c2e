package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.support.Padding;
import dev.bobbin.internal.support.StripedCounter;
import dev.bobbin.internal.workers.WorkerSet;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a worker that has run a task of a key may go straight on to the key's next. That
 * saves a trip through the ready queue, and may overtake older tasks for a short time.
 *
 * <p>Padded, as it is written for every task and submitters read the objects around it.
 */
public final class Turn extends Padding {
  /** Long enough for the switch between keys to be a small part of {@code control-keys-few}. */
  private static final long TURN_NANOS = 100_000;

  /** While tasks are tiny the clock is read only this often, as that costs half a task. */
  private static final int TASKS_PER_CLOCK_READ = 8;

  /** The tasks of a key that the worker has taken in one step. Others may take them back. */
  public @Nullable TaskList batch;

  final StripedCounter.Writer handovers;
  private final WorkerSet workers;
  private final ReadyQueue ready;
  private final ReadyQueueReader reader;

  /** The last reading of the clock. A turn counts from there, which can only shorten it. */
  private long lastRead = System.nanoTime();

  private long start;
  private int tasksUntilClockRead;
  private boolean hasReleased;

  Turn(WorkerSet workers, ReadyQueue ready, ReadyQueueReader reader) {
    this.workers = workers;
    this.ready = ready;
    this.reader = reader;
    this.handovers = ready.count().newHandoverCounter();
  }

  /** Call this when the worker has taken a task from the ready queue. */
  void begin() {
    start = lastRead;
    tasksUntilClockRead = 1;
  }

  /**
   * Call this under the lock that guards the task, so that no pause or stop can be missed. If it
   * returns true, hand the task over.
   */
  public boolean allows(NumberedTask<?> next) {
    // A grouped task must wait for its group's turn. And if the task that ended has freed a place
    // in its group, only the worker's next poll sees that somebody comes for that.
    return !next.isGrouped() && !hasReleased && goesOnTo(next) && reader.tryPermit();
  }

  private boolean goesOnTo(NumberedTask<?> next) {
    if (ready.hidesTasks() || ready.isClosed() || workers.isStopping() || workers.isOverLimit()) {
      return false;
    }
    if (reader.hasOtherPriorityThan(next.priority())) {
      return false;
    }
    // With one thread, nothing may be overtaken.
    if (workers.limits().ceiling() > 1 && hasTimeLeft()) {
      return true;
    }
    boolean isOldest = next.number() < reader.oldest(next.priority());
    if (isOldest) {
      begin();
    }
    return isOldest;
  }

  private boolean hasTimeLeft() {
    if (--tasksUntilClockRead > 0) {
      return true;
    }
    long now = System.nanoTime();
    boolean tasksAreTiny = now - lastRead < TURN_NANOS / (2 * TASKS_PER_CLOCK_READ);
    boolean hasTimeLeft = now - start < TURN_NANOS;
    tasksUntilClockRead = tasksAreTiny && hasTimeLeft ? TASKS_PER_CLOCK_READ : 1;
    lastRead = now;
    return hasTimeLeft;
  }

  /** Notes that the worker has made a task ready, and has woken nobody for it. */
  public void noteRelease() {
    hasReleased = true;
  }

  /** Returns, once, whether {@link #noteRelease} was called. */
  boolean takeRelease() {
    boolean had = hasReleased;
    if (had) {
      hasReleased = false;
    }
    return had;
  }
}
