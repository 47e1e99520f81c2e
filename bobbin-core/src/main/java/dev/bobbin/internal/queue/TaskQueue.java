package dev.bobbin.internal.queue;

import dev.bobbin.internal.support.Handles;
import dev.bobbin.internal.support.PaddedLong;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A lock-free FIFO queue of linked {@link Chunk}s that can close and remove.
 *
 * <p>Every operation takes effect in one compare-and-set of one slot, and a slot is never reused:
 *
 * <pre>
 *   empty --offer--&gt; task --poll----&gt; TAKEN
 *     |                '----remove--&gt; REMOVED
 *     '----close--&gt; CLOSED
 * </pre>
 *
 * <p>An offer fills the first empty slot and a poll takes from the first that is not spent. All
 * else, the head and tail included, only says where to start looking, and any thread can repair it.
 * So a thread that stalls or dies between two steps holds nobody up.
 */
public final class TaskQueue {
  /** From {@link #offer}: the queue has reached the limit given. */
  public static final long FULL = -1;

  /** From {@link #offer}: the queue is closed. */
  public static final long CLOSED = -2;

  /** From {@link #poll}: another thread got the first task. There may be more. */
  public static final Runnable LOST_RACE = Mark.LOST_RACE;

  private static final VarHandle HEAD = Handles.field(MethodHandles.lookup(), "head", Chunk.class);
  private static final VarHandle TAIL = Handles.field(MethodHandles.lookup(), "tail", Chunk.class);

  /** A position at or before the first empty slot. Only submitters write it. */
  private final PaddedLong tailHint = new PaddedLong();

  private final AtomicLong removed = new AtomicLong();
  private volatile Chunk head;
  private volatile Chunk tail;

  public TaskQueue(int chunkSize) {
    head = new Chunk(0, chunkSize);
    tail = head;
  }

  /**
   * Appends a task unless {@code limit} tasks have been appended since the queue was made.
   *
   * @return the number of tasks appended before this one, or {@link #FULL} or {@link #CLOSED}
   */
  public long offer(Runnable task, long limit) {
    while (true) {
      Chunk chunk = tail;
      int slot = chunk.clamp(tailHint.getHint() - chunk.base);
      for (; slot < chunk.size(); slot++) {
        long position = chunk.base + slot;
        if (position < limit && chunk.fill(slot, task)) {
          tailHint.setHint(task == Mark.CLOSED ? position : position + 1);
          return position;
        }
        Runnable content = chunk.get(slot);
        if (content == null) {
          return FULL;
        }
        if (content == Mark.CLOSED) {
          return CLOSED;
        }
      }
      advanceTail(chunk);
    }
  }

  /** Refuses all later offers. The tasks in the queue stay. */
  public void close() {
    offer(Mark.CLOSED, Long.MAX_VALUE);
  }

  /**
   * Takes the first task.
   *
   * @param knownTaken a number of tasks that polls are known to have returned, which spares the
   *     queue a head index that every worker would write. Too low a number only costs time.
   * @return the task, {@link #LOST_RACE}, or null if there is none
   */
  public @Nullable Runnable poll(long knownTaken) {
    Runnable task = first(knownTaken, true);
    return task == Mark.CLOSED ? null : task;
  }

  /** Whether there is something for a worker to act on: a task, or the end of a closed queue. */
  public boolean hasWork(long knownTaken) {
    return first(knownTaken, false) != null;
  }

  /** Whether the queue is closed and empty, which is final. */
  public boolean isExhausted(long knownTaken) {
    return first(knownTaken, false) == Mark.CLOSED;
  }

  /** Returns the number of tasks ever appended. */
  public long appended() {
    while (true) {
      Chunk chunk = tail;
      int slot = chunk.firstUnfilled(chunk.clamp(tailHint.getHint() - chunk.base));
      if (slot < chunk.size() || chunk.next == null) {
        return chunk.base + slot;
      }
      advanceTail(chunk);
    }
  }

  /** Returns the number of tasks ever removed by a {@link Walk}. */
  public long removed() {
    return removed.get();
  }

  /**
   * Starts a walk over the queued tasks.
   *
   * @param skipped how many tasks to pass over, counting from the first that was ever taken and
   *     leaving out the removed. Counted so, a concurrent poll does not change which are skipped.
   */
  public Walk walk(long skipped) {
    return new Walk(this, skipped);
  }

  private @Nullable Runnable first(long knownTaken, boolean take) {
    while (true) {
      Chunk chunk = head;
      for (int slot = chunk.clamp(knownTaken - chunk.takenBefore); slot < chunk.size(); slot++) {
        Runnable content = chunk.get(slot);
        if (!Mark.isSpent(content)) {
          if (!take || content == null || content == Mark.CLOSED) {
            return content;
          }
          return chunk.take(slot, content) ? content : LOST_RACE;
        }
      }
      if (!advanceHead(chunk)) {
        return null;
      }
    }
  }

  private void advanceTail(Chunk full) {
    Chunk next = full.next;
    if (next == null) {
      full.replaceNext(null, new Chunk(full.base + full.size(), full.size()));
    } else if (next != full) {
      TAIL.compareAndSet(this, full, next);
    }
  }

  /** Moves the head past a spent chunk. Returns false if that chunk is the last. */
  boolean advanceHead(Chunk spent) {
    Chunk next = spent.next;
    if (next == null) {
      return false;
    }
    if (next != spent) {
      // 1. The tail must not stay behind, on a chunk that will lead nowhere.
      if (tail == spent) {
        TAIL.compareAndSet(this, spent, next);
      }
      // 2. Threads that race here all write the same number.
      next.takenBefore = spent.takenBefore + spent.takenFromSpentChunk();
      // 3. Cut the link, or a dead chunk in the old generation would keep every later one alive.
      if (HEAD.compareAndSet(this, spent, next)) {
        spent.next = spent;
      }
    }
    return true;
  }

  Chunk head() {
    return head;
  }

  void countRemoval() {
    removed.incrementAndGet();
  }
}
