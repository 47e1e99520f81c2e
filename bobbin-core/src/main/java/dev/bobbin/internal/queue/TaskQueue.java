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

  /** A position at or before the first unspent slot, for a thread with no fresh bookmark. */
  private final PaddedLong headHint = new PaddedLong();

  private final PaddedLong removed = new PaddedLong();
  private volatile Chunk head;
  private volatile Chunk tail;
  private volatile @Nullable LongSupplier stamper;
  private volatile boolean heldBack;
  private volatile boolean screens;

  /** Whether either of those two is set, in one read. */
  private volatile boolean isGuarded;

  public TaskQueue(int chunkSize) {
    head = new Chunk(0, chunkSize);
    tail = head;
  }

  /**
   * Appends a task unless {@code limit} tasks have been appended since the queue was made.
   *
   * @param place if not null, is set to where the task went
   * @return the number of tasks appended before this one, or {@link #FULL} or {@link #CLOSED}
   */
  public long offer(Runnable task, long limit, @Nullable Place place) {
    return append(task, limit, place);
  }

  public long offer(Runnable task, long limit) {
    return append(task, limit, null);
  }

  /** Like {@link #offer}, for a task that counts as appended here and is kept elsewhere. */
  public long reserve(long limit) {
    return append(Mark.REMOVED, limit, null);
  }

  /** Counts the task of a reservation as removed. */
  public void cancelReservation() {
    removed.addAndGet(1);
  }

  private long append(Object task, long limit, @Nullable Place place) {
    while (true) {
      Chunk chunk = tail;
      int slot = chunk.clamp(tailHint.get() - chunk.base);
      for (; slot < chunk.size(); slot++) {
        long position = chunk.base + slot;
        if (position < limit && chunk.fill(slot, task)) {
          if (place != null) {
            place.queue = this;
            place.chunk = chunk;
            place.slot = slot;
          }
          try {
            tailHint.setOpaque(task == Mark.CLOSED ? position : position + 1);
            stamp(chunk, slot, task);
          } catch (StackOverflowError | OutOfMemoryError noRoom) {
            // The task is in, and its submitter must learn of that. The hint may lag.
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
      for (Walk walk = walk(0); walk.next() != null; ) {
        walk.place().stampIfBlank(now);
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

  /** While set, {@link #poll} and {@link #hasWork} see no task. One caller at a time. */
  public void holdBack(boolean hold) {
    heldBack = hold;
    isGuarded = hold || screens;
  }

  /** From now on, {@link #poll} takes only what its bookmark's test allows. */
  public void screen() {
    screens = true;
    isGuarded = true;
  }

  /**
   * Takes the first task.
   *
   * @return the task; or {@link #LOST_RACE}, also if the test says no; or null if there is none
   */
  public @Nullable Runnable poll(Bookmark bookmark) {
    Chunk chunk = bookmark.chunk;
    int slot = bookmark.slot;
    // All before the bookmark is spent, so what lies there comes first, be it a task or nothing.
    Object next = chunk == null || slot == chunk.size() ? Mark.TAKEN : chunk.get(slot);
    if (next == null) {
      return null;
    }
    Object task =
        chunk == null || next == Mark.CLOSED || Mark.isSpent(next)
            ? first(bookmark.position(), Long.MAX_VALUE, bookmark)
            : take(chunk, slot, next, bookmark);

    return task == Mark.CLOSED ? null : (Runnable) task;
  }

  /** Removes a task, if it is still queued. Unlike a {@link Walk}, this needs no heap. */
  public boolean withdraw(Runnable task) {
    for (Chunk chunk = head; chunk != null; ) {
      for (int slot = 0; slot < chunk.size(); slot++) {
        if (chunk.get(slot) == task && remove(chunk, slot, task)) {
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
    return isWork(first(0, Long.MAX_VALUE, null));
  }

  /** The same answer, sooner, for a thread that has just taken a task. */
  public boolean hasWork(Bookmark bookmark) {
    return isWork(first(bookmark.position(), Long.MAX_VALUE, null));
  }

  private boolean isWork(@Nullable Object first) {
    return first == Mark.CLOSED || (first != null && !heldBack);
  }

  /** Whether a task that is still queued is among the first {@code count} ever appended. */
  public boolean hasTaskBefore(long count) {
    return first(0, count, null) instanceof Runnable;
  }

  /** Whether the queue is closed and empty, which is final. */
  public boolean isExhausted() {
    return first(0, Long.MAX_VALUE, null) == Mark.CLOSED;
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
    return chunk.takenBefore + chunk.spentPrefix().taken();
  }

  /** Lets go of every chunk that removals have emptied. */
  public void sweep() {
    try {
      walk(Long.MAX_VALUE).next();
    } catch (OutOfMemoryError heapFull) {
      // The caller is in the middle of something that matters more.
    }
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

  /**
   * Returns what the first unspent slot before {@code until} holds. Given a bookmark, it takes a
   * task that it finds.
   */
  private @Nullable Object first(long from, long until, @Nullable Bookmark bookmark) {
    while (true) {
      Chunk chunk = head;
      long hint = headHint.get();
      for (int slot = chunk.clamp(Math.max(from, hint) - chunk.base); slot < chunk.size(); slot++) {
        Object content = chunk.base + slot < until ? chunk.get(slot) : null;
        if (Mark.isSpent(content)) {
          continue;
        }
        if (chunk.base + slot - hint > HEAD_HINT_STRIDE) {
          headHint.setOpaque(chunk.base + slot);
        }
        if (content == null || content == Mark.CLOSED) {
          if (bookmark != null) {
            bookmark.moveTo(chunk, slot);
          }
          return content;
        }
        return bookmark == null ? content : take(chunk, slot, content, bookmark);
      }
      if (!advanceHead(chunk)) {
        return null;
      }
    }
  }

  private @Nullable Object take(Chunk chunk, int slot, Object task, Bookmark bookmark) {
    // Read after the slot, so that no task offered after holdBack() or screen() can slip through.
    if (isGuarded) {
      if (heldBack) {
        return null;
      }
      if (screens && !bookmark.mayTake.test(task)) {
        return LOST_RACE;
      }
    }
    if (!chunk.take(slot, task)) {
      return LOST_RACE;
    }
    bookmark.moveTo(chunk, slot + 1);
    if (slot % HEAD_HINT_STRIDE == 0) {
      headHint.setOpaque(chunk.base + slot);
    }
    return task;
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

  boolean remove(Chunk chunk, int slot, Object task) {
    if (!chunk.remove(slot, task)) {
      return false;
    }
    removed.addAndGet(1);
    return true;
  }
}
