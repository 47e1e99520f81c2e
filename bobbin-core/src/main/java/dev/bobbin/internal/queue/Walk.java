package dev.bobbin.internal.queue;

import org.jspecify.annotations.Nullable;

/**
 * One thread's pass over the queued tasks, oldest first. It sees each task that stays queued
 * exactly once, and lets go of the chunks that removals have emptied.
 */
public final class Walk {
  private final TaskQueue queue;
  private final long skipped;

  private @Nullable Chunk previous;
  private Chunk chunk;
  private int nextSlot;

  /** Tasks, taken or still queued, that lie before {@link #nextSlot}. */
  private long passed;

  Walk(TaskQueue queue, long skipped) {
    this.queue = queue;
    this.skipped = skipped;
    chunk = queue.head();
    Chunk.SpentPrefix spent = chunk.spentPrefix();
    nextSlot = spent.length();
    passed = chunk.takenBefore + spent.taken();
  }

  /** Returns the next task, or null at the end of the queue. */
  public @Nullable Runnable next() {
    while (nextSlot < chunk.size() || enterNextChunk()) {
      Object content = chunk.get(nextSlot);
      if (content == null || content == Mark.CLOSED) {
        return null;
      }
      nextSlot++;
      if (content != Mark.REMOVED && passed++ >= skipped && content != Mark.TAKEN) {
        return (Runnable) content;
      }
    }
    return null;
  }

  /** Like {@link #next}, but passes over every other task, and does not read it. */
  public @Nullable Runnable nextIdenticalTo(Runnable task) {
    Runnable found;
    // Once next() has returned a task, the count of those passed no longer matters.
    while ((found = next()) != null && found != task) {
      nextSlot = chunk.skipTo(task, nextSlot);
    }
    return found;
  }

  /** Returns where the task last returned by {@link #next} stands, for removing it later. */
  public Place place() {
    Place place = new Place();
    place.queue = queue;
    place.chunk = chunk;
    place.slot = nextSlot - 1;
    return place;
  }

  private boolean enterNextChunk() {
    Chunk next = chunk.next;
    if (next == null) {
      return false;
    }
    if (next == chunk) {
      // The head has overtaken this walk, so all that is still queued lies ahead.
      previous = null;
      next = queue.head();
      passed = next.takenBefore;
    } else if (!letGoOfChunk(next)) {
      previous = chunk;
    }
    chunk = next;
    nextSlot = 0;
    return true;
  }

  /** Without this, removals behind blocked workers would fill the heap with spent slots. */
  private boolean letGoOfChunk(Chunk next) {
    if (chunk.spentPrefix().length() < chunk.size()) {
      return false;
    }
    if (chunk == queue.head()) {
      previous = null;
      return queue.advanceHead(chunk);
    }
    if (previous != null && chunk.takenFromSpentChunk() == 0) {
      previous.replaceNext(chunk, next);
      return true;
    }
    return false;
  }
}
