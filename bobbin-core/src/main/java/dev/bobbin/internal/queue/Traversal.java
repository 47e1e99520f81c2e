package dev.bobbin.internal.queue;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One thread's pass over the queued tasks, oldest first. It sees each task that stays queued
 * exactly once, and unlinks the chunks that removals have emptied. At the end of the queue it can
 * go on later, with what has been appended since.
 */
public final class Traversal {
  private final TaskQueue queue;
  private @Nullable Chunk previous;
  private Chunk chunk;
  private int nextSlot;

  /** Tasks, taken or still queued, that lie before {@link #nextSlot}. */
  private long passed;

  Traversal(TaskQueue queue) {
    this.queue = queue;
    chunk = queue.head();
    Chunk.ConsumedPrefix consumed = chunk.consumedPrefix();
    nextSlot = consumed.length();
    passed = chunk.takenBefore + consumed.taken();
  }

  /**
   * Moves to the next task that is wanted and stays there, or returns null at the end.
   *
   * @param skipped how many tasks to pass over, counting from the first that was ever taken and
   *     leaving out the removed. Counted so, a concurrent poll does not change which are skipped.
   */
  public @Nullable Slot find(long skipped, Predicate<Runnable> wanted) {
    for (; nextSlot < chunk.size() || enterNextChunk(); nextSlot++) {
      Object content = chunk.get(nextSlot);
      if (content == null || content == Mark.CLOSED) {
        return null;
      }
      if (content != Mark.REMOVED) {
        if (content != Mark.TAKEN && passed >= skipped && wanted.test((Runnable) content)) {
          return new Slot(chunk, nextSlot, (Runnable) content);
        }
        passed++;
      }
    }
    return null;
  }

  /** Like {@link #find} for any task, and moves past it. */
  public @Nullable Slot next(long skipped) {
    Slot found = find(skipped, task -> true);
    if (found != null) {
      nextSlot++;
      passed++;
    }
    return found;
  }

  /** Like {@link #next} for one object. It reads no other task, and so is several times as fast. */
  @SuppressWarnings("ReferenceEquality")
  public @Nullable Slot nextIdenticalTo(long skipped, Runnable task) {
    Slot found;
    // Once next() has found a task, the count of those passed no longer matters.
    while ((found = next(skipped)) != null && found.task() != task) {
      nextSlot = chunk.skipTo(task, nextSlot);
    }
    return found;
  }

  private boolean enterNextChunk() {
    Chunk next = chunk.next;
    if (next == null) {
      return false;
    }
    if (next == chunk) {
      // The head has overtaken this traversal, so all that is still queued lies ahead.
      previous = null;
      next = queue.head();
      passed = next.takenBefore;
    } else if (!unlinkChunk(next)) {
      previous = chunk;
    }
    chunk = next;
    nextSlot = 0;
    return true;
  }

  /** Without this, removals behind blocked workers would fill the heap with consumed slots. */
  private boolean unlinkChunk(Chunk next) {
    if (chunk.consumedPrefix().length() < chunk.size()) {
      return false;
    }
    if (chunk == queue.head()) {
      previous = null;
      return queue.advanceHead(chunk);
    }
    if (previous != null && chunk.takenFromConsumedChunk() == 0) {
      previous.replaceNext(chunk, next);
      return true;
    }
    return false;
  }
}
