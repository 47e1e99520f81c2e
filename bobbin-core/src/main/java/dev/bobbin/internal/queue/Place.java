package dev.bobbin.internal.queue;

import org.jspecify.annotations.Nullable;

/** The slot that a task was put in or found in, from which it can be removed in constant time. */
public final class Place {
  @Nullable TaskQueue queue;
  @Nullable Chunk chunk;
  int slot;

  /** Removes the task. Returns false if there is none, or another thread got it first. */
  public boolean remove() {
    if (queue == null || chunk == null) {
      return false;
    }
    Object task = chunk.get(slot);
    return task != null && !Mark.isSpent(task) && queue.remove(chunk, slot, task);
  }

  /** Lets go of the slot, which would keep its whole chunk alive. */
  public void clear() {
    queue = null;
    chunk = null;
  }
}
