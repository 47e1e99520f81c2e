package dev.bobbin.internal.queue;

import dev.bobbin.internal.support.Padding;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Where one thread last took a task. It spares the queue a head index that every worker would write
 * for every task. Padded, as submitters read the objects around it.
 */
public final class Bookmark extends Padding {
  final Predicate<Object> mayTake;

  /** Was the head, so once the head has left it, it leads to no other chunk. */
  @Nullable Chunk chunk;

  /** The slot after the one taken, or one that was found empty. */
  int slot;

  /** The test is put to each task of a queue that {@linkplain TaskQueue#screen screens} them. */
  public Bookmark(Predicate<Object> mayTake) {
    this.mayTake = mayTake;
  }

  /** After a poll that took a task: returns the time that was noted with it, or 0. */
  public long stamp() {
    return chunk == null ? 0 : chunk.stampOf(slot - 1);
  }

  void moveTo(Chunk head, int firstUnspent) {
    // Storing a reference costs a fence.
    if (chunk != head) {
      chunk = head;
    }
    slot = firstUnspent;
  }

  long position() {
    return chunk == null ? 0 : chunk.base + slot;
  }
}
