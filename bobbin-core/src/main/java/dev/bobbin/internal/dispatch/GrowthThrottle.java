package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.workers.WorkerSet;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * Keeps a large pool from adding a thread, or refusing a task, while it has idle workers.
 *
 * <p>A submitter can queue thousands of tiny tasks in the time that one worker takes to wake, and
 * each of them would seem to need a thread. So the submitter waits until the idle workers have
 * taken their tasks. If those tasks block, no worker stays idle and the pool grows at once.
 */
final class GrowthThrottle {
  /**
   * A smaller pool never makes a submitter wait. This is also how many tasks a submitter can be
   * ahead of the workers, so fewer would slow {@code way-pools-cached}.
   */
  private static final int UNTHROTTLED_THREADS = 32;

  /** Some 30 µs in all, which is several times what waking a worker takes. */
  private static final int YIELDS = 64;

  /** With the timer slack, some 50 ms in all. Counted, so that a GC pause does not use them up. */
  private static final int NAPS = 500;

  private static final long NAP_NANOS = 50_000;

  private final WorkerSet workers;
  private final ReadyQueue ready;
  private final TaskCount count;
  private final IdleWorkers idle;

  GrowthThrottle(WorkerSet workers, ReadyQueue ready, TaskCount count, IdleWorkers idle) {
    this.workers = workers;
    this.ready = ready;
    this.count = count;
    this.idle = idle;
  }

  boolean applies() {
    return workers.size() >= UNTHROTTLED_THREADS;
  }

  /** Asks until the answer is true, or until no idle worker has a task to take. */
  boolean waitUntil(BooleanSupplier resolved) {
    boolean interrupted = false;
    try {
      for (int round = 0; round < YIELDS + NAPS; round++) {
        // Asked on both sides, as the workers may catch up, or fall behind, in between.
        boolean wasBehind = idleWorkersAreBehind();
        if (resolved.getAsBoolean()) {
          return true;
        }
        if (!wasBehind && !idleWorkersAreBehind()) {
          return false;
        }
        if (round < YIELDS) {
          Thread.yield();
        } else {
          interrupted |= Thread.interrupted();
          LockSupport.parkNanos(this, NAP_NANOS);
        }
      }
      return false;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private boolean idleWorkersAreBehind() {
    int idleWorkers = idle.count();
    return idleWorkers > 0
        && count.runnable() > workers.size() - idleWorkers
        && !ready.hidesTasks()
        && !workers.refusesCaller();
  }
}
