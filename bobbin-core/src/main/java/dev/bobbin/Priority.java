package dev.bobbin;

/**
 * Which queued tasks start first. Within one priority the order is first in, first out, except as
 * {@link TaskBuilder#key} says. A worker passes over the oldest task of a lower priority at most 64
 * times, so none is starved.
 */
public enum Priority {
  HIGH,
  /** The default. */
  NORMAL,
  LOW
}
