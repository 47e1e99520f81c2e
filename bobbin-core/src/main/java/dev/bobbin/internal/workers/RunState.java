package dev.bobbin.internal.workers;

/**
 * The stages of a pool's life. A pool only moves down this list, and may skip {@link #STOPPING}.
 */
public enum RunState {
  /** Accepts tasks and runs them. */
  RUNNING,
  /** After {@code shutdown}: accepts nothing, and finishes the queue. */
  DRAINING,
  /** After {@code shutdownNow}: takes nothing from the queue, and interrupts what runs. */
  STOPPING,
  /** No worker and no task is left, and one thread is in the {@code terminated} hook. */
  ENDING,
  /** The hook has returned. */
  TERMINATED;

  boolean isAtLeast(RunState other) {
    return compareTo(other) >= 0;
  }
}
