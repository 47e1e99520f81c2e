package dev.bobbin.internal.engine;

/** Where a task waits. Workers take from the first three, in this order. */
public enum Lane {
  HIGH,
  NORMAL,
  LOW,
  /** Holds tasks that are accepted but may not start yet. They use capacity, and no thread. */
  ASIDE
}
