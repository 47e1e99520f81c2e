package dev.bobbin.internal.admission;

import dev.bobbin.internal.dispatch.GroupSource;
import dev.bobbin.internal.dispatch.NumberedTask;
import dev.bobbin.internal.dispatch.OwnQueueDispatcher;
import dev.bobbin.internal.dispatch.PoolTask;
import dev.bobbin.internal.dispatch.WaitingTask;
import dev.bobbin.internal.dispatch.WaitingTasks;
import dev.bobbin.internal.futures.Wrapper;
import dev.bobbin.internal.queue.TaskQueue;
import dev.bobbin.internal.support.StackGuard;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** How a task gets into Bobbin's queue in place of the oldest of the lowest priority. */
final class Eviction {
  private final OwnQueueDispatcher dispatcher;

  /** Guarded by its own monitor, which also has evictions take turns. */
  private final WaitingTasks.OldestFinder finder;

  /** Guarded by the monitor of {@link #finder}. */
  private final WaitingTasks.OldestFinder ungroupedFinder;

  Eviction(OwnQueueDispatcher dispatcher, Predicate<Runnable> evictable) {
    this.dispatcher = dispatcher;
    this.finder = dispatcher.waitingTasks().finder(evictable);
    this.ungroupedFinder =
        dispatcher.waitingTasks().finder(task -> asGrouped(task) == null && evictable.test(task));
  }

  private @Nullable NumberedTask<?> asGrouped(Runnable task) {
    return dispatcher.asOwn(task) instanceof NumberedTask<?> own && own.isGrouped() ? own : null;
  }

  /** Accepts the task and drops another. Returns false if there is none to drop. */
  boolean offer(Runnable task) {
    WaitingTask victim;
    long accepted = TaskQueue.FULL;
    boolean overloaded = dispatcher.overload().isOverloadedFor(task);
    synchronized (finder) {
      victim = find(task, overloaded);
      if (victim != null) {
        if (victim.task() instanceof Future || victim.task() instanceof Wrapper) {
          // Once it is removed, it must be told.
          StackGuard.check();
        }
        // In, then out. The other way round, a rival could take the place.
        accepted = dispatcher.enter(task, OwnQueueDispatcher.NO_BOUND);
        victim = accepted < 0 ? null : claimIfNeeded(victim, task, overloaded);
      }
    }
    if (accepted == TaskQueue.FULL) {
      // The workers may have emptied the queue meanwhile.
      return dispatcher.offer(task);
    }
    try {
      if (accepted > 0) {
        dispatcher.dispatch(task, accepted, /* departedBefore= */ 0);
      }
      return dispatcher.noteAccepted(task, accepted >= 0);
    } finally {
      if (victim != null) {
        drop(victim);
      } else {
        // A recall of credit may have kept the pool from seeming empty.
        dispatcher.taskRemoved();
      }
    }
  }

  /**
   * A group that is full or too slow pays with a task of its own. So do the tasks with no group.
   */
  private @Nullable WaitingTask find(Runnable task, boolean overloaded) {
    GroupSource groups = overloaded ? dispatcher.groups() : null;
    if (groups == null) {
      return finder.find();
    }
    NumberedTask<?> grouped = asGrouped(task);
    if (grouped == null) {
      return ungroupedFinder.find();
    }
    NumberedTask<?> oldest = groups.oldestBeside(grouped);
    return oldest == null ? null : WaitingTask.of(oldest);
  }

  private @Nullable WaitingTask claimIfNeeded(
      WaitingTask oldest, Runnable task, boolean overloaded) {
    try {
      for (WaitingTask victim = oldest;
          victim != null && (overloaded || dispatcher.isOverBound());
          victim = find(task, overloaded)) {
        if (victim.claim()) {
          return victim;
        }
      }
    } catch (OutOfMemoryError heapFull) {
      // The new task is in. To hold one too many is better than to seem to refuse it.
    }
    return null;
  }

  private void drop(WaitingTask victim) {
    PoolTask<?> own = victim.own();
    if (own != null) {
      own.expectEnd();
    }
    try {
      victim.finishRemoval(dispatcher);
    } finally {
      dispatcher.drop(victim.task());
    }
  }
}
