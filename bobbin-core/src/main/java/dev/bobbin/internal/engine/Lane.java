package dev.bobbin.internal.engine;

/** Where a task waits. Workers take from all but the last, in this order. */
public enum Lane {
  HIGH,
  /** Holds normal tasks that come back to the queue, and are older than all in {@link #NORMAL}. */
  AHEAD,
  NORMAL,
  LOW,
  /** Holds tasks that are {@link NotReady}, out of the workers' way. */
  ASIDE
}
