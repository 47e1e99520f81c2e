package dev.bobbin.internal.queue;

import dev.bobbin.internal.support.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** A run of slots, each used once. */
public final class Chunk {
  private static final VarHandle SLOTS = MethodHandles.arrayElementVarHandle(Object[].class);
  private static final VarHandle NEXT = Handles.field(MethodHandles.lookup(), "next", Chunk.class);

  private static final VarHandle STAMPS =
      Handles.field(MethodHandles.lookup(), "stamps", long[].class);
  private static final VarHandle STAMP = MethodHandles.arrayElementVarHandle(long[].class);

  final TaskQueue queue;

  /** The position in the queue of the first slot. */
  final long base;

  /** How many tasks workers took from all earlier chunks. Set before this becomes the head. */
  volatile long takenBefore;

  /** Null until this chunk is full; this chunk itself once the head has left it. */
  volatile @Nullable Chunk next;

  /**
   * Not {@code Runnable[]}: a checked store would read the task, on a cache line that a worker may
   * be writing.
   */
  private final @Nullable Object[] slots;

  /** When each slot was filled, or 0. Null unless the queue stamps its tasks. */
  private volatile long @Nullable [] stamps;

  private volatile boolean mayHaveRemovals;

  /**
   * Saves each traversal a scan. Consumed slots never change, so any value ever written here is
   * true.
   */
  private ConsumedPrefix knownConsumed = ConsumedPrefix.NONE;

  Chunk(TaskQueue queue, long base, int size) {
    this.queue = queue;
    this.base = base;
    this.slots = new Object[size];
  }

  int size() {
    return slots.length;
  }

  @Nullable Object get(int slot) {
    return (Object) SLOTS.getVolatile(slots, slot);
  }

  boolean fill(int slot, Object task) {
    if (task == Mark.REMOVED) {
      expectRemoval();
    }
    return SLOTS.compareAndSet(slots, slot, (Object) null, task);
  }

  boolean take(int slot, Object task) {
    return SLOTS.compareAndSet(slots, slot, task, (Object) Mark.TAKEN);
  }

  /** Returns false if the task is not in that slot. */
  @SuppressWarnings("ReferenceEquality")
  public boolean remove(int slot, Object task) {
    if (get(slot) != task) {
      return false;
    }
    expectRemoval();
    boolean removed = SLOTS.compareAndSet(slots, slot, task, (Object) Mark.REMOVED);
    if (removed) {
      queue.countRemoval();
    }
    return removed;
  }

  /** Follows the filling of the slot. A taker that is quicker finds no stamp. */
  void stamp(int slot, long time) {
    if (stamps == null) {
      STAMPS.compareAndSet(this, (long[]) null, new long[slots.length]);
    }
    STAMP.setVolatile(stamps, slot, time);
  }

  public long stampOf(int slot) {
    long[] all = stamps;
    return all == null ? 0 : (long) STAMP.getVolatile(all, slot);
  }

  private void expectRemoval() {
    // Pairs with takenFromConsumedChunk(). Set after the mark, a removal could be counted as a
    // take.
    if (!mayHaveRemovals) {
      mayHaveRemovals = true;
    }
  }

  void replaceNext(@Nullable Chunk expected, Chunk replacement) {
    NEXT.compareAndSet(this, expected, replacement);
  }

  /** Turns a count of slots that may lie outside this chunk into an index from 0 to its size. */
  int clamp(long slot) {
    return (int) Math.max(0, Math.min(slots.length, slot));
  }

  /** Returns the slots at the front that are consumed. */
  ConsumedPrefix consumedPrefix() {
    ConsumedPrefix known = knownConsumed;
    int length = known.length();
    while (length < slots.length && Mark.isConsumed(get(length))) {
      length++;
    }
    if (length > known.length()) {
      known = new ConsumedPrefix(length, known.taken() + takenBetween(known.length(), length));
      knownConsumed = known;
    }
    return known;
  }

  /** Returns the first slot at or after {@code from} that is empty or closed, or else the size. */
  int firstUnfilled(int from) {
    int slot = from;
    for (; slot < slots.length; slot++) {
      Object content = get(slot);
      if (content == null || content == Mark.CLOSED) {
        break;
      }
    }
    return slot;
  }

  /**
   * Returns the first slot at or after {@code from} that may hold this task or be empty, or else
   * the size. The reads are plain, as a slot that has held something else never holds this task.
   */
  @SuppressWarnings("ReferenceEquality")
  int skipTo(Object task, int from) {
    int slot = from;
    while (slot < slots.length && slots[slot] != task && slots[slot] != null) {
      slot++;
    }
    return slot;
  }

  /**
   * Counts the tasks that workers took. Every slot must be consumed, so the count cannot change.
   */
  int takenFromConsumedChunk() {
    if (!mayHaveRemovals) {
      return slots.length;
    }
    // Not consumedPrefix(), which allocates: a worker that holds a task must not fail here.
    ConsumedPrefix known = knownConsumed;
    return known.taken() + takenBetween(known.length(), slots.length);
  }

  private int takenBetween(int from, int to) {
    int taken = 0;
    for (int slot = from; slot < to; slot++) {
      taken += get(slot) == Mark.TAKEN ? 1 : 0;
    }
    return taken;
  }

  /** The first {@code length} slots are consumed, and workers took the tasks of {@code taken}. */
  record ConsumedPrefix(int length, int taken) {
    static final ConsumedPrefix NONE = new ConsumedPrefix(0, 0);
  }
}
