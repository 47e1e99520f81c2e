package dev.bobbin.internal.dispatch;

import java.util.concurrent.locks.LockSupport;

/**
 * Keeps idle workers out of a queue that is draining fast. With tiny tasks, two workers that share
 * the head are slower than one that has it to itself.
 *
 * <p>Searchers share one sample and may race on it. A wrong answer costs one pause, never a task.
 */
final class ThroughputGauge {
  /** What a task costs when two workers fight over the head ({@code chains}). */
  private static final long FAST_NANOS_PER_TASK = 150;

  /** What it costs more when they pass keys to each other too ({@code keys-few}). */
  private static final long FAST_NANOS_PER_PASS = 300;

  /** About the time from one wake to the next in a chain of them ({@code ramp-up}). */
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
  private volatile boolean stalled;
  private volatile long sampledCount;
  private volatile long sampledPasses;
  private volatile long sampledAt = System.nanoTime();

  ThroughputGauge(TaskCount count) {
    this.count = count;
  }

  /** Whether tasks have been completing fast since the last time that anybody asked. */
  boolean isFast() {
    long completed = count.completed();
    long passes = count.handovers();
    long now = System.nanoTime();
    long tasks = completed - sampledCount;
    long nanos = now - sampledAt;
    long worthSharing =
        tasks * FAST_NANOS_PER_TASK + (passes - sampledPasses) * FAST_NANOS_PER_PASS;
    sampledCount = completed;
    sampledPasses = passes;
    sampledAt = now;
    stalled = nanos > tasks * STALLED_NANOS_PER_TASK;
    return tasks >= FEWEST_TASKS && nanos < worthSharing;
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
