package dev.bobbin.internal.queue;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The slot that a task was put in or found in, from which it can be removed in constant time. */
public final class Place {
  @Nullable TaskQueue queue;
  @Nullable Chunk chunk;
  int slot;

  /** Removes the task. Returns false if there is none, or another thread got it first. */
  public boolean remove() {
    Chunk at = chunk;
    Object task = at == null ? null : at.get(slot);
    return task != null && !Mark.isSpent(task) && remove(task);
  }

  /** Removes no other task than this, even while another thread sets or clears the place. */
  public boolean remove(Object task) {
    // Read once, as the task's runner may clear them meanwhile.
    TaskQueue in = queue;
    Chunk at = chunk;
    return in != null && at != null && at.get(slot) == task && in.remove(at, slot, task);
  }

  public boolean isSet() {
    return chunk != null;
  }

  /** Whether the task is still there. */
  public boolean isFilled() {
    Chunk at = chunk;
    return at != null && at.get(slot) instanceof Runnable;
  }

  /**
   * Gives the task a new slot, and then empties the old one without counting it as removed. Nobody
   * else may take it meanwhile. Returns false if the other queue is closed.
   */
  public boolean moveTo(TaskQueue other) {
    Chunk from = Objects.requireNonNull(chunk);
    int fromSlot = slot;
    Runnable task = (Runnable) Objects.requireNonNull(from.get(fromSlot));
    return other.offer(task, Long.MAX_VALUE, this) >= 0 && from.remove(fromSlot, task);
  }

  /** Returns the time that was noted with the task, or 0. */
  public long stamp() {
    Chunk at = chunk;
    return at == null ? 0 : at.stampOf(slot);
  }

  void stampIfBlank(long time) {
    if (stamp() == 0) {
      Objects.requireNonNull(chunk).stamp(slot, time);
    }
  }

  /** Lets go of the slot, which would keep its whole chunk alive. */
  public void clear() {
    queue = null;
    chunk = null;
  }
}
