package dev.bobbin.internal.queue;

import org.jspecify.annotations.Nullable;

/**
 * What a slot holds in place of a task. A {@link Runnable}, so that reading a slot needs no cast.
 */
enum Mark implements Runnable {
  /** A worker took the task that was here. */
  TAKEN,
  /** The task that was here was withdrawn before any worker took it. */
  REMOVED,
  /** The queue ends here. */
  CLOSED,
  /** Never stored: the answer to a poll that another thread beat to the task. */
  LOST_RACE;

  /** Whether the slot held a task and no longer does. */
  static boolean isSpent(@Nullable Runnable slot) {
    return slot == TAKEN || slot == REMOVED;
  }

  @Override
  public void run() {
    throw new AssertionError(this + " is not a task");
  }
}
