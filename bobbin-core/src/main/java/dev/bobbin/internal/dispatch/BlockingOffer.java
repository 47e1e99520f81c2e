package dev.bobbin.internal.dispatch;

import static java.util.Objects.requireNonNull;

import dev.bobbin.internal.queue.TaskQueue;
import dev.bobbin.internal.support.Deadline;
import org.jspecify.annotations.Nullable;

/**
 * One submitter's wait for room in Bobbin's queue. For its group's limits and for {@code
 * maxQueueWait} it waits behind the submitters of its own group alone. Only for a full pool does it
 * wait behind everybody's.
 */
final class BlockingOffer {
  private final OwnQueueDispatcher dispatcher;
  private final Runnable task;
  private final @Nullable PoolTask<?> own;

  /** What {@link OwnQueueDispatcher#enqueue} last returned. */
  private long result = TaskQueue.FULL;

  BlockingOffer(OwnQueueDispatcher dispatcher, Runnable task) {
    this.dispatcher = dispatcher;
    this.task = task;
    this.own = dispatcher.asOwn(task);
  }

  /** Returns whether the task was accepted. */
  boolean await(long nanos) throws InterruptedException {
    if (own != null) {
      own.startTimeouts();
    }
    WaitQueue.Use inLine = line -> line.pass(nanos, deadline -> asFirstOf(line, deadline));
    if (own instanceof NumberedTask<?> numbered && numbered.isGrouped()) {
      return requireNonNull(dispatcher.groups()).block(numbered, inLine);
    }
    WaitQueue ungrouped = dispatcher.overload().blockedForTime();
    if (ungrouped != null) {
      return inLine.with(ungrouped);
    }
    awaitPool(nanos);
    return result >= 0;
  }

  private boolean asFirstOf(WaitQueue line, Deadline deadline) throws InterruptedException {
    do {
      if (!line.pollAsFirst(deadline, this::passesItsGroup)) {
        return false;
      }
      if (result == TaskQueue.FULL) {
        awaitPool(deadline.nanosLeft());
      }
    } while (result == OwnQueueDispatcher.GROUP_FULL);
    return result >= 0;
  }

  private boolean passesItsGroup() {
    // A task that has timed out meanwhile counts as accepted.
    boolean mayTry =
        (own != null && own.isDone())
            || dispatcher.workers.refusesCaller()
            || dispatcher.overload().startsInTime(task);
    if (mayTry) {
      result =
          dispatcher.enqueue(
              task, dispatcher.workers.bound() - dispatcher.blockedSubmitters.size());
    }
    return mayTry && result != OwnQueueDispatcher.GROUP_FULL;
  }

  private void awaitPool(long nanos) throws InterruptedException {
    WaitQueue pool = dispatcher.blockedSubmitters;
    pool.pass(nanos, deadline -> pool.awaitAsFirst(deadline, this::passesThePool));
  }

  private boolean passesThePool() {
    result = dispatcher.enqueue(task, dispatcher.workers.bound());
    return result != TaskQueue.FULL;
  }
}
