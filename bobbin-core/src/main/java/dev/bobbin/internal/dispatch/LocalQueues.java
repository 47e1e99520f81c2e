package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.queue.TaskQueue;
import dev.bobbin.internal.support.StackGuard;
import java.util.ArrayList;
import java.util.List;

/**
 * The queues of a work-stealing pool, which hold the plain tasks that its workers submit. They are
 * levels of the {@link ReadyQueue}, so all that counts, lists, pauses or closes that sees them too.
 *
 * <p>A queue is never removed, and any worker may take from it. So a worker that blocks or retires
 * leaves nothing out of reach.
 */
final class LocalQueues {
  /** Bounds the queues that a search looks at. Further workers share them. */
  private static final int MOST_QUEUES =
      Math.max(16, 4 * Runtime.getRuntime().availableProcessors());

  private final ReadyQueue ready;

  /** Guarded by this object's monitor. */
  private final List<Local> locals = new ArrayList<>();

  /** One local queue, as its owners see it. */
  static final class Local {
    final TaskQueue queue;

    /** The pool's bound when the queue last got {@link LocalCredit}. */
    volatile long creditBound;

    private int owners;

    Local(TaskQueue queue) {
      this.queue = queue;
    }
  }

  LocalQueues(ReadyQueue ready) {
    this.ready = ready;
  }

  /** Returns the queue for a worker that submits for the first time. */
  synchronized Local acquire() {
    StackGuard.check();
    Local leastShared = null;
    for (Local local : locals) {
      if (leastShared == null || local.owners < leastShared.owners) {
        leastShared = local;
      }
    }
    if (leastShared == null || (leastShared.owners > 0 && locals.size() < MOST_QUEUES)) {
      leastShared = new Local(ready.addLocal().queue);
      locals.add(leastShared);
    }
    leastShared.owners++;
    return leastShared;
  }

  synchronized void release(Local local) {
    local.owners--;
  }
}
