package dev.bobbin.internal.dispatch;

import java.util.concurrent.locks.LockSupport;

/**
 * Judges from how long tasks take whether more workers would help. With tiny tasks, two workers
 * that share the head of the queue are slower than one that has it to itself. With slow ones, each
 * task needs a worker at once.
 *
 * <p>Workers share one sample and may race on it. A wrong answer costs a pause or a wake, never a
 * task.
 */
final class ThroughputGauge {
  /** What a task costs when two workers fight over the head ({@code chains}). */
  private static final long TINY_TASK_NANOS = 150;

  /**
   * What it costs more when they share the lock of a key, a retry or the groups ({@code keys-few}).
   */
  private static final long HANDOVER_NANOS = 300;

  /** One move of the head's cache line, for which each other worker may keep a worker waiting. */
  private static final long TRANSFER_NANOS = 70;

  /** Several times what a wake takes, so that one for each task adds little ({@code ramp-up}). */
  private static final long SLOW_TASK_NANOS = 20_000;

  /** About the time from one wake to the next in a chain of them ({@code mixed}). */
  private static final long STALLED_NANOS_PER_TASK = 10_000;

  /** Fewer tasks than this between two looks say nothing of a rate. */
  private static final long FEWEST_TASKS = 8;

  /** With one glance, a burst that has just blocked costs a whole nap ({@code mixed}). */
  private static final int GLANCES_BEFORE_NAPPING = 2;

  /** Long enough for {@link #FEWEST_TASKS} at the fast rate. */
  private static final long GLANCE_NANOS = 2_000;

  /** Longer naps gain nothing in {@code flood}, and delay the relief of a blocked worker. */
  private static final long NAP_NANOS = 20_000;

  private final TaskCount count;
  private final IdleWorkers idle;
  private final int cores = Runtime.getRuntime().availableProcessors();

  private volatile boolean stalled;
  private volatile long sampledCount;
  private volatile long sampledHandovers;
  private volatile long sampledAt = System.nanoTime();

  ThroughputGauge(TaskCount count, IdleWorkers idle) {
    this.idle = idle;
    this.count = count;
  }

  /** Whether the busy workers have done well enough without help since anybody last asked. */
  boolean isFast(int busyWorkers) {
    if (busyWorkers <= 0) {
      return false;
    }
    long completed = count.completed();
    long handovers = count.handovers();
    long now = System.nanoTime();
    long tasks = completed - sampledCount;
    long nanos = now - sampledAt;
    boolean fast = isFast(nanos, tasks, handovers - sampledHandovers, busyWorkers, cores);
    sampledCount = completed;
    sampledHandovers = handovers;
    sampledAt = now;
    stalled = busyWorkers > 1 && nanos > tasks * STALLED_NANOS_PER_TASK;
    if (fast) {
      taskTook(0);
    }
    return fast;
  }

  /** Whether a task takes so little of one worker's time that one more would be in the way. */
  static boolean isFast(long nanos, long tasks, long handovers, int busyWorkers, int cores) {
    // The worker that asks has a core too, and busy workers beyond the rest cannot be running.
    int running = Math.max(1, Math.min(busyWorkers, cores - 1));
    long tinyNanos = TINY_TASK_NANOS + (running - 1) * TRANSFER_NANOS;
    return tasks >= FEWEST_TASKS
        && nanos * running < tasks * tinyNanos + handovers * HANDOVER_NANOS;
  }

  /** Allows one worker too many, as the system may have put two on one core. */
  boolean hasSpareCore(int busyWorkers) {
    return busyWorkers <= cores;
  }

  void taskTook(long nanos) {
    idle.setTasksAreSlow(nanos > SLOW_TASK_NANOS);
  }

  /** Whether, between the last two looks, tasks completed more slowly than threads can be woken. */
  boolean wasStalled() {
    return stalled;
  }

  /** Lets some time pass before the next look: a glance at first, then naps. */
  void pause(long pausesSoFar) {
    if (pausesSoFar < GLANCES_BEFORE_NAPPING) {
      long start = System.nanoTime();
      do {
        // The worker being watched may be waiting for this very core.
        Thread.yield();
      } while (System.nanoTime() - start < GLANCE_NANOS);
    } else {
      Thread.interrupted();
      LockSupport.parkNanos(this, NAP_NANOS);
    }
  }
}
