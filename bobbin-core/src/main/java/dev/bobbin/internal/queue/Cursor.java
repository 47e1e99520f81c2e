package dev.bobbin.internal.queue;

import dev.bobbin.internal.support.Padding;
import org.jspecify.annotations.Nullable;

/**
 * Where one thread last took a task. It spares the queue a head index that every worker would write
 * for every task. Padded, as submitters read the objects around it.
 */
public final class Cursor extends Padding {
  /** Was the head, so once the head has left it, it leads to no other chunk. */
  @Nullable Chunk chunk;

  /** Every slot before this one is consumed. */
  int slot;

  /** After a poll that took a task: returns the time that was noted with it, or 0. */
  public long stamp() {
    return chunk == null ? 0 : chunk.stampOf(slot - 1);
  }

  /** After a peek that found a task: returns how many were appended before it. */
  public long position() {
    return chunk == null ? 0 : chunk.base + slot;
  }

  /** Must come before it is used on another queue. */
  public void reset() {
    chunk = null;
  }

  void moveTo(Chunk head, int firstUnconsumed) {
    // Storing a reference costs a fence.
    if (chunk != head) {
      chunk = head;
    }
    slot = firstUnconsumed;
  }
}
