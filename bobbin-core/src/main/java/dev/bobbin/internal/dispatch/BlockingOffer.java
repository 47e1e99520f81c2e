package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.queue.TaskQueue;
import dev.bobbin.internal.support.Deadline;
import java.util.function.BooleanSupplier;

/**
 * One submitter's wait for room in Bobbin's queue. It waits for its group behind that group's
 * submitters alone, and only for the pool behind everybody's.
 */
final class BlockingOffer {
  private final OwnQueueDispatcher dispatcher;
  private final Runnable task;

  /** What {@link OwnQueueDispatcher#enqueue} last returned. */
  private long result = TaskQueue.FULL;

  BlockingOffer(OwnQueueDispatcher dispatcher, Runnable task) {
    this.dispatcher = dispatcher;
    this.task = task;
  }

  /** Returns whether the task was accepted. */
  boolean await(long nanos) throws InterruptedException {
    GroupSource groups = dispatcher.readyQueue().groups();
    if (groups != null
        && dispatcher.asOwn(task) instanceof NumberedTask<?> own
        && own.isGrouped()) {
      return groups.block(own, group -> group.pass(nanos, deadline -> asFirstOf(group, deadline)));
    }
    awaitPool(nanos, /* judgesWait= */ dispatcher.limitsWait());
    return result >= 0;
  }

  private boolean asFirstOf(WaitQueue group, Deadline deadline) throws InterruptedException {
    do {
      if (!group.pollAsFirst(deadline, this::passesGroup)) {
        return false;
      }
      if (result == TaskQueue.FULL) {
        awaitPool(deadline.nanosLeft(), /* judgesWait= */ false);
      }
    } while (result == OwnQueueDispatcher.GROUP_FULL && !dispatcher.workers.refusesCaller());
    return result >= 0;
  }

  private boolean passesGroup() {
    if (!dispatcher.overload().startsInTime(task, 0)) {
      result = OwnQueueDispatcher.GROUP_FULL;
      return dispatcher.workers.refusesCaller();
    }
    result =
        dispatcher.enqueue(task, dispatcher.workers.bound() - dispatcher.blockedSubmitters.size());
    return result != OwnQueueDispatcher.GROUP_FULL;
  }

  private void awaitPool(long nanos, boolean judgesWait) throws InterruptedException {
    WaitQueue pool = dispatcher.blockedSubmitters;
    BooleanSupplier settled =
        () -> {
          if (!judgesWait || dispatcher.overload().startsInTime(task, 0)) {
            result = dispatcher.enqueue(task, dispatcher.workers.bound());
          }
          return result != TaskQueue.FULL || dispatcher.workers.refusesCaller();
        };
    pool.pass(
        nanos,
        deadline ->
            judgesWait
                ? pool.pollAsFirst(deadline, settled)
                : pool.awaitAsFirst(deadline, settled));
  }
}
