package dev.bobbin;

/**
 * Which queued tasks start first. Within one priority the order is first in, first out. A worker
 * passes over a lower priority at most 64 times in a row, so none is starved.
 */
public enum Priority {
  HIGH,
  /** That of every task for which none is given. */
  NORMAL,
  LOW
}
