package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.dispatch.LocalQueues.Local;
import dev.bobbin.internal.dispatch.ReadyQueue.Level;
import dev.bobbin.internal.queue.TaskQueue;
import dev.bobbin.internal.support.StackGuard;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the bound exact in a work-stealing pool, with no shared write for a local task.
 *
 * <p>A local queue may fill as many slots as it has {@linkplain TaskQueue#setCredit credit}, which
 * it gets in batches. The shared queue's credit is minus the sum of those, so its limit falls by as
 * much. Credit moves under this object's monitor, always in three steps:
 *
 * <ol>
 *   <li>Lower the credit of the queue that gives.
 *   <li>Reserve a slot there. No later slot can be filled on the old credit, so the slot's position
 *       says how much has been used.
 *   <li>Raise the credit of the queue that gets.
 * </ol>
 *
 * <p>A task is refused only under that monitor, after all unused credit has been recalled.
 */
final class LocalCredit {
  /** Keeps the monitor to a hundredth of {@code stealing-chains-looping}. */
  private static final int LARGEST_BATCH = 512;

  private final ReadyQueue ready;
  private final TaskQueue shared;
  private final TaskCount count;

  LocalCredit(ReadyQueue ready) {
    this.ready = ready;
    this.shared = ready.normal();
    this.count = ready.count();
  }

  /** Appends to a local queue. Returns what {@link TaskQueue#offer} does. */
  long push(Local local, Runnable task, @Nullable PoolTask<?> own, long bound) {
    // Credit from before the bound fell could exceed it.
    long position = bound < local.creditBound ? TaskQueue.FULL : local.queue.offer(task, 0, own);
    return position == TaskQueue.FULL ? pushOnNewCredit(local, task, own, bound) : position;
  }

  private synchronized long pushOnNewCredit(
      Local local, Runnable task, @Nullable PoolTask<?> own, long bound) {
    StackGuard.check();
    recall(local.queue);
    long position = TaskQueue.FULL;
    // Another owner of the queue may use the credit first.
    while (position == TaskQueue.FULL) {
      long granted = grant(local, bound);
      if (granted == TaskQueue.FULL) {
        recallAll();
        granted = grant(local, bound);
      }
      if (granted < 0) {
        return granted;
      }
      position = local.queue.offer(task, 0, own);
    }
    return position;
  }

  /** Like {@link ReadyQueue#append}, for a task that has found the pool full. */
  synchronized long appendAfterRecall(
      @Nullable Runnable task, @Nullable PoolTask<?> own, long bound) {
    StackGuard.check();
    recallAll();
    return ready.append(task, own, bound);
  }

  /** Returns the credit given, or {@link TaskQueue#FULL} or {@link TaskQueue#CLOSED}. */
  private long grant(Local local, long bound) {
    while (true) {
      // In this order the room errs high, which the reservation corrects. Too low would refuse.
      long appended = shared.appended();
      long limit = count.departed() + bound;
      long before = shared.credit();
      long room = limit + before - appended;
      if (room <= 0) {
        return TaskQueue.FULL;
      }
      // Less as the pool fills, so that queues seldom have to take credit from each other.
      long batch = Math.clamp(room / (2L * ready.locals().length), 1, LARGEST_BATCH);
      long position = TaskQueue.FULL;
      shared.setCredit(before - batch);
      try {
        position = shared.reserve(limit + 1);
      } finally {
        if (position < 0) {
          shared.setCredit(before);
        }
      }
      if (position >= 0) {
        local.creditBound = bound;
        local.queue.setCredit(local.queue.credit() + batch);
        count.reservedForNothing();
        return batch;
      }
      if (position == TaskQueue.CLOSED) {
        return position;
      }
    }
  }

  /** Recalls all unused credit, and returns {@link TaskCount#heldAtMost} at that moment. */
  synchronized long recallAndCount() {
    StackGuard.check();
    recallAll();
    return count.heldAtMost();
  }

  private void recallAll() {
    for (Level level : ready.locals()) {
      recall(level.queue);
    }
  }

  private void recall(TaskQueue local) {
    long before = local.credit();
    if (local.appended() == before) {
      return;
    }
    long position = TaskQueue.CLOSED;
    local.setCredit(0);
    try {
      position = local.reserve(Long.MAX_VALUE);
    } finally {
      local.setCredit(position < 0 ? before : position + 1);
    }
    if (position >= 0) {
      shared.setCredit(shared.credit() + before - (position + 1));
      count.reservedForNothing();
    }
  }
}
