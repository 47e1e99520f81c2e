package dev.bobbin.internal.queue;

import dev.bobbin.internal.support.Handles;
import dev.bobbin.internal.support.PaddedLong;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A lock-free FIFO queue of linked {@link Chunk}s that can close and remove.
 *
 * <p>Every operation takes effect in one compare-and-set of one slot, and a slot is never reused:
 *
 * <pre>
 *   empty --offer--&gt; task --poll----&gt; TAKEN
 *     |                '----remove--&gt; REMOVED
 *     |----reserve------------------&gt; REMOVED
 *     '----close--&gt; CLOSED
 * </pre>
 *
 * <p>An offer fills the first empty slot and a poll takes from the first that is not consumed. All
 * else, the head and tail included, only says where to start looking, and any thread can repair it.
 * So a thread that stalls or dies between two steps holds nobody up.
 */
public final class TaskQueue {
  /** From {@link #offer}: the queue has reached the limit given. */
  public static final long FULL = -1;

  /** From {@link #offer}: the queue is closed. */
  public static final long CLOSED = -2;

  /** From {@link #poll}: another thread got the first task. There may be more. */
  public static final Runnable LOST_RACE =
      () -> {
        throw new AssertionError("LOST_RACE is not a task");
      };

  /** Slots between two writes of the head hint: two cache lines for a latecomer to scan. */
  private static final int HEAD_HINT_STRIDE = 32;

  private static final VarHandle HEAD = Handles.field(MethodHandles.lookup(), "head", Chunk.class);
  private static final VarHandle TAIL = Handles.field(MethodHandles.lookup(), "tail", Chunk.class);

  /** A position at or before the first empty slot. Only submitters write it. */
  private final PaddedLong tailHint = new PaddedLong();

  /** A position at or before the first unconsumed slot, for a thread with no fresh cursor. */
  private final PaddedLong headHint = new PaddedLong();

  private final PaddedLong removed = new PaddedLong();
  private volatile Chunk head;
  private volatile Chunk tail;
  private volatile @Nullable LongSupplier stamper;
  private volatile boolean paused;
  private volatile long credit;

  /** Is told which slot a task is about to be put in, perhaps several times. */
  public interface Locator {
    void locate(Chunk chunk, int slot, long position);
  }

  public TaskQueue(int chunkSize) {
    head = new Chunk(this, 0, chunkSize);
    tail = head;
  }

  /**
   * Appends a task unless {@code limit} tasks have been appended since the queue was made.
   *
   * @param locator if not null, is told where the task goes
   * @return the number of tasks appended before this one, or {@link #FULL} or {@link #CLOSED}
   */
  public long offer(Runnable task, long limit, @Nullable Locator locator) {
    return append(task, limit, locator);
  }

  public long offer(Runnable task, long limit) {
    return append(task, limit, null);
  }

  /** Like {@link #offer}, for a task that counts as appended here and is kept elsewhere. */
  public long reserve(long limit) {
    return append(Mark.REMOVED, limit, null);
  }

  private long append(Object task, long limit, @Nullable Locator locator) {
    while (true) {
      Chunk chunk = tail;
      int slot = chunk.clamp(tailHint.get() - chunk.base);
      for (; slot < chunk.size(); slot++) {
        long position = chunk.base + slot;
        if (locator != null) {
          // Before the task can be taken, after which its worker writes to it.
          locator.locate(chunk, slot, position);
        }
        // Pairs with setCredit(): read once every earlier slot is known to be filled.
        long allowed = task == Mark.CLOSED ? 0 : credit;
        if (position - allowed < limit && chunk.fill(slot, task)) {
          try {
            tailHint.setOpaque(task == Mark.CLOSED ? position : position + 1);
            stamp(chunk, slot, task);
          } catch (StackOverflowError | OutOfMemoryError noRoom) {
            // The task is in, and its caller may have to link it somewhere. The hint may lag.
          }
          return position;
        }
        Object content = chunk.get(slot);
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

  /**
   * Sets an amount, which may be negative, that is added to the limit of each offer. An offer that
   * is under way may still use the old amount, but not for a slot after one that the caller then
   * reserves.
   */
  public void setCredit(long amount) {
    credit = amount;
  }

  public long credit() {
    return credit;
  }

  private void stamp(Chunk chunk, int slot, Object task) {
    LongSupplier time = stamper;
    if (time != null && task != Mark.REMOVED) {
      chunk.stamp(slot, time.getAsLong());
    }
  }

  /** Notes a time with each task, or no longer. The tasks that are here count as just come. */
  public void stampWith(@Nullable LongSupplier time) {
    stamper = time;
    if (time != null) {
      long now = time.getAsLong();
      Traversal traversal = traverse();
      for (Slot slot; (slot = traversal.next(0)) != null; ) {
        if (slot.chunk().stampOf(slot.index()) == 0) {
          slot.chunk().stamp(slot.index(), now);
        }
      }
    }
  }

  /** Refuses all later offers. The tasks in the queue stay. */
  public void close() {
    append(Mark.CLOSED, Long.MAX_VALUE, null);
  }

  /**
   * Closes the queue unless more than this many tasks were appended. Returns whether it is closed.
   */
  public boolean closeUnlessPast(long appended) {
    return append(Mark.CLOSED, appended + 1, null) != FULL;
  }

  /** While set, {@link #poll} and {@link #hasWork} see no task. */
  public void setPaused(boolean pause) {
    paused = pause;
  }

  /**
   * Takes the first task.
   *
   * @return the task; or {@link #LOST_RACE}; or null if there is none
   */
  public @Nullable Runnable poll(Cursor cursor) {
    Chunk chunk = cursor.chunk;
    int slot = cursor.slot;
    // All before the cursor is consumed, so what lies there comes first, be it a task or nothing.
    Object next = chunk == null || slot == chunk.size() ? Mark.TAKEN : chunk.get(slot);
    if (next == null) {
      return null;
    }
    Object task =
        chunk == null || next == Mark.CLOSED || Mark.isConsumed(next)
            ? first(cursor.position(), cursor, /* take= */ true)
            : take(chunk, slot, next, cursor);

    return task == Mark.CLOSED ? null : (Runnable) task;
  }

  /** Whether {@link #poll} returned a task. */
  @SuppressWarnings("ReferenceEquality")
  public static boolean isTask(@Nullable Runnable polled) {
    return polled != null && polled != LOST_RACE;
  }

  /** Returns the first task, or null, and moves the cursor to it. */
  public @Nullable Runnable peek(Cursor cursor) {
    Chunk chunk = cursor.chunk;
    Object next =
        chunk == null || cursor.slot == chunk.size() ? Mark.TAKEN : chunk.get(cursor.slot);
    Object first = Mark.isConsumed(next) ? first(cursor.position(), cursor, false) : next;
    return first == Mark.CLOSED ? null : (Runnable) first;
  }

  /** Removes a task, if it is still queued. Unlike a {@link Traversal}, this needs no heap. */
  public boolean withdraw(Runnable task) {
    for (Chunk chunk = head; chunk != null; ) {
      for (int slot = 0; slot < chunk.size(); slot++) {
        if (chunk.remove(slot, task)) {
          return true;
        }
      }
      Chunk next = chunk.next;
      chunk = next == chunk ? head : next;
    }
    return false;
  }

  /** Whether there is something for a worker to act on: a task, or the end of a closed queue. */
  public boolean hasWork() {
    return isWork(first(0, null, false));
  }

  /** The same answer, sooner, for a thread that has just taken a task. */
  public boolean hasWork(Cursor cursor) {
    return isWork(first(cursor.position(), null, false));
  }

  private boolean isWork(@Nullable Object first) {
    return first == Mark.CLOSED || (first != null && !paused);
  }

  /** Whether the queue is closed and empty, which is final. */
  public boolean isExhausted() {
    return first(0, null, false) == Mark.CLOSED;
  }

  /** Whether the hints are further apart than the head's can lag. */
  public boolean seemsLong() {
    return tailHint.get() - headHint.get() > 3 * HEAD_HINT_STRIDE;
  }

  /** Returns the number of tasks ever appended. */
  public long appended() {
    while (true) {
      Chunk chunk = tail;
      int slot = chunk.firstUnfilled(chunk.clamp(tailHint.get() - chunk.base));
      if (slot < chunk.size() || chunk.next == null) {
        return chunk.base + slot;
      }
      advanceTail(chunk);
    }
  }

  /** Returns the number of tasks ever removed, and not taken. */
  public long removed() {
    return removed.get();
  }

  /** Returns the number of tasks ever taken by {@link #poll}. */
  public long taken() {
    Chunk chunk = head;
    return chunk.takenBefore + chunk.consumedPrefix().taken();
  }

  /** Lets go of every chunk that removals have emptied. */
  public void sweep() {
    try {
      traverse().next(Long.MAX_VALUE);
    } catch (OutOfMemoryError heapFull) {
      // The caller is in the middle of something that matters more.
    }
  }

  public Traversal traverse() {
    return new Traversal(this);
  }

  /**
   * Returns what the first unconsumed slot holds. It moves a cursor there, or past a task that it
   * is to take.
   */
  private @Nullable Object first(long from, @Nullable Cursor cursor, boolean take) {
    while (true) {
      Chunk chunk = head;
      long hint = headHint.get();
      for (int slot = chunk.clamp(Math.max(from, hint) - chunk.base); slot < chunk.size(); slot++) {
        Object content = chunk.get(slot);
        if (Mark.isConsumed(content)) {
          continue;
        }
        if (chunk.base + slot - hint > HEAD_HINT_STRIDE) {
          headHint.setOpaque(chunk.base + slot);
        }
        if (cursor == null) {
          return content;
        }
        if (take && content != null && content != Mark.CLOSED) {
          return take(chunk, slot, content, cursor);
        }
        cursor.moveTo(chunk, slot);
        return content;
      }
      if (!advanceHead(chunk)) {
        return null;
      }
    }
  }

  private @Nullable Object take(Chunk chunk, int slot, Object task, Cursor cursor) {
    // Read after the slot, so that no task that is offered after a pause can slip through.
    if (paused) {
      return null;
    }
    if (!chunk.take(slot, task)) {
      return LOST_RACE;
    }
    cursor.moveTo(chunk, slot + 1);
    if (slot % HEAD_HINT_STRIDE == 0) {
      headHint.setOpaque(chunk.base + slot);
    }
    return task;
  }

  private void advanceTail(Chunk full) {
    Chunk next = full.next;
    if (next == null) {
      full.replaceNext(null, new Chunk(this, full.base + full.size(), full.size()));
    } else if (next != full) {
      TAIL.compareAndSet(this, full, next);
    }
  }

  /** Moves the head past a consumed chunk. Returns false if that chunk is the last. */
  boolean advanceHead(Chunk consumed) {
    Chunk next = consumed.next;
    if (next == null) {
      return false;
    }
    if (next != consumed) {
      // 1. The tail must not stay behind, on a chunk that will lead nowhere.
      if (tail == consumed) {
        TAIL.compareAndSet(this, consumed, next);
      }
      // 2. Threads that race here all write the same number.
      next.takenBefore = consumed.takenBefore + consumed.takenFromConsumedChunk();
      // 3. Cut the link, or a dead chunk in the old generation would keep every later one alive.
      if (HEAD.compareAndSet(this, consumed, next)) {
        consumed.next = consumed;
      }
    }
    return true;
  }

  Chunk head() {
    return head;
  }

  void countRemoval() {
    removed.addAndGet(1);
  }
}
