package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.support.StackGuard;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Holds tasks that are accepted and not ready to run. They count against the pool's bound, and need
 * no thread. The queue view, eviction, shutdown and statistics know gates by this contract alone.
 *
 * <p>The protected methods keep the pool's counts and the task's location right. Call each under
 * the lock that guards the task's place in the gate.
 *
 * @param <T> the kind of task that it takes
 */
public abstract class Gate<T extends NumberedTask<?>> {
  protected final OwnQueueDispatcher dispatcher;
  private final TaskCount count;

  protected Gate(OwnQueueDispatcher dispatcher) {
    this.dispatcher = dispatcher;
    this.count = dispatcher.taskCount();
  }

  // The contract

  /** Takes a task. Returns what {@link OwnQueueDispatcher#enter} does. */
  public abstract long take(T task, long bound);

  /**
   * Sends onward the task that is ready now that the wait of {@code task}, or its run, is over. See
   * {@link NumberedTask#leave(Turn)} for the turn and the result.
   */
  public abstract @Nullable NumberedTask<?> release(T task, @Nullable Turn turn);

  /** Removes a task, which the caller then owns. Returns false if it does not wait here. */
  protected abstract boolean claim(NumberedTask<?> task);

  /** Like {@link #claim}, for a caller that will run the task, and only if it may start now. */
  protected boolean claimToRun(NumberedTask<?> task) {
    return false;
  }

  /** Adds the tasks that wait here, in any order. */
  protected abstract void listInto(List<NumberedTask<?>> sink);

  /**
   * Returns the oldest task of a priority that waits here and is wanted. It may return null if that
   * task's number is not below the limit. A gate may keep state for each test, so callers use few.
   */
  protected abstract @Nullable NumberedTask<?> oldest(
      int priority, long limit, Predicate<Runnable> wanted);

  // The moves

  @SuppressWarnings("ReferenceEquality")
  protected final boolean holds(NumberedTask<?> task) {
    return task.location == this;
  }

  /** Gives a new task a place in the pool, and holds it. See {@link #take} for the result. */
  protected final long admit(NumberedTask<?> task, long bound) {
    long accepted = dispatcher.reserve(bound);
    if (accepted < 0) {
      return accepted;
    }
    task.number = accepted - 1;
    hold(task);
    return OwnQueueDispatcher.NOT_READY;
  }

  /**
   * Like {@link #admit(NumberedTask, long)}, and appends the task to a list. It is safe on a full
   * stack without a {@link StackGuard}, which would add half to {@code control-keys-few}.
   */
  protected final long admit(NumberedTask<?> task, TaskList list, long bound) {
    restartWait(task);
    long accepted = list.admit(task, this, bound);
    if (accepted < 0) {
      return accepted;
    }
    try {
      count.gated();
    } catch (StackOverflowError noRoomForACall) {
      synchronized (count) {
        count.gatedOnAFullStack++;
      }
    }
    return OwnQueueDispatcher.NOT_READY;
  }

  /** Holds a task that keeps its place and its number for another attempt. */
  protected final void readmit(NumberedTask<?> task) {
    count.readmitted();
    hold(task);
  }

  private void hold(NumberedTask<?> task) {
    restartWait(task);
    task.location = this;
    count.gated();
  }

  /** Has monitors count the task's wait from now. */
  protected final void restartWait(NumberedTask<?> task) {
    task.waitingSince = dispatcher.readyQueue().timeIfWanted();
  }

  /** Returns false, and goes on holding the task, if the pool has been stopped. */
  protected final boolean moveToReadyQueue(NumberedTask<?> task, @Nullable Turn turn) {
    if (turn != null) {
      turn.noteRelease();
    }
    return task.moveOn();
  }

  /** Does {@link #readmit} and {@link #moveToReadyQueue} in one step, which needs no lock. */
  protected final boolean passThrough(NumberedTask<?> task, Turn turn) {
    restartWait(task);
    turn.noteRelease();
    return dispatcher.readyQueue().addAgain(task);
  }

  /** Gives a task to the calling worker, and counts the one that it has just run as completed. */
  protected final void handOver(NumberedTask<?> task, Turn turn) {
    task.own();
    turn.handovers.increment();
  }

  /** Takes a task out of the pool, and makes the caller its owner. */
  protected final void takeOut(NumberedTask<?> task) {
    task.own();
    count.released();
    count.removed();
  }

  // The moves of a gate whose tasks may start from there, and count as ready unless held back

  /** Like {@link #admit(NumberedTask, long)}, but returns the count of accepted tasks. */
  protected final long admitAsReady(NumberedTask<?> task, long bound) {
    restartWait(task);
    long accepted = dispatcher.reserve(bound);
    if (accepted >= 0) {
      task.number = accepted - 1;
      task.location = this;
    }
    return accepted;
  }

  /** Holds a task that comes from another gate. */
  protected final void receiveAsReady(NumberedTask<?> task) {
    count.released();
    task.location = this;
  }

  /** Notes that so many more, or fewer, of its tasks may not start. */
  protected final void countHeldBack(long change) {
    if (change > 0) {
      count.gated(change);
    } else if (change < 0) {
      count.released(-change);
    }
  }

  protected final void takeOutReady(NumberedTask<?> task) {
    task.own();
    count.removed();
  }

  /** Whether workers may take no task now. */
  protected final boolean mayStartNothing() {
    return dispatcher.readyQueue().hidesTasks() || dispatcher.isClosed();
  }

  /** Returns how many threads the pool may have beyond those that its tasks need. */
  protected final long spareThreads() {
    return dispatcher.workers().limits().ceiling() - count.runnable();
  }

  /** Makes the caller the owner of a task, and changes no count. */
  protected static void own(NumberedTask<?> task) {
    task.own();
  }
}
