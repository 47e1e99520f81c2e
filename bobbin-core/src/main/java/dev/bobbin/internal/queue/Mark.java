package dev.bobbin.internal.queue;

import org.jspecify.annotations.Nullable;

/** What a slot holds in place of a task. */
enum Mark {
  /** A worker took the task that was here. */
  TAKEN,
  /**
   * The task that was here was withdrawn before any worker took it, or the slot is only reserved.
   */
  REMOVED,
  /** The queue ends here. */
  CLOSED;

  /** Whether the slot held a task and no longer does. */
  static boolean isConsumed(@Nullable Object content) {
    return content == TAKEN || content == REMOVED;
  }
}
