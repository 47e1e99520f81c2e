package dev.bobbin.internal.queue;

/** Where a {@link Traversal} found a task, from which it can be removed in constant time. */
public record Slot(Chunk chunk, int index, Runnable task) {
  /** Returns how many tasks were appended before this one. */
  public long position() {
    return chunk.base + index;
  }

  /** Returns false if another thread got the task first. */
  public boolean remove() {
    return chunk.remove(index, task);
  }
}
