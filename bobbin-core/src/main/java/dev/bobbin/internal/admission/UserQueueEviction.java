package dev.bobbin.internal.admission;

import dev.bobbin.internal.dispatch.UserQueueDispatcher;
import dev.bobbin.internal.futures.Futures;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** How a task gets into a user's queue in place of the one at its head. */
final class UserQueueEviction {
  /** A rival may empty the queue and refill it between two looks, so one look proves nothing. */
  private static final int ATTEMPTS = 16;

  private final UserQueueDispatcher dispatcher;
  private final BlockingQueue<Runnable> queue;
  private final AtomicLong evictions = new AtomicLong();

  UserQueueEviction(UserQueueDispatcher dispatcher) {
    this.dispatcher = dispatcher;
    this.queue = dispatcher.queue();
  }

  /** Accepts the task and drops another. Returns false if there is none to drop. */
  boolean offer(Runnable task, boolean sparesStages) {
    int fruitless = 0;
    while (fruitless < ATTEMPTS && !dispatcher.workers().refusesCaller()) {
      long evictedBefore = evictions.get();
      Runnable evicted = sparesStages ? removeOldestDroppable() : queue.poll();
      if (evicted != null) {
        dispatcher.noteRemoval(evicted);
        evictions.incrementAndGet();
        dispatcher.drop(evicted);
      }
      // The place that was freed is this task's, whoever is blocked.
      if (dispatcher.offerAheadOfBlocked(task)) {
        return true;
      }
      // A rival that got there first shows that there are tasks to evict.
      fruitless = evictions.get() == evictedBefore ? fruitless + 1 : 0;
    }
    return false;
  }

  private @Nullable Runnable removeOldestDroppable() {
    for (Runnable task : queue) {
      if (Futures.isDroppable(task) && queue.remove(task)) {
        return task;
      }
    }
    return null;
  }
}
