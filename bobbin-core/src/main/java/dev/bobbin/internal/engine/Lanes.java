package dev.bobbin.internal.engine;

import dev.bobbin.internal.queue.Place;
import dev.bobbin.internal.queue.TaskQueue;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A pool's queues: the normal one and, from the first {@link Routed} task on, one for each other
 * {@link Lane}.
 *
 * <p>A task for a side lane first reserves a slot of the normal one. So that queue's length alone
 * counts every admission, and one compare-and-set keeps the bound exact across all lanes. Only a
 * task that comes back to {@link Lane#AHEAD} reserves nothing, and so stays off the submitters'
 * lines.
 */
final class Lanes {
  /** A quarter of this slows {@code futures} by a sixth; four times this gains nothing. */
  private static final int CHUNK_SLOTS = 512;

  /** Small, as one task that stays aside for long keeps its whole chunk. */
  private static final int ASIDE_CHUNK_SLOTS = 64;

  static {
    // Or its first use, which initialises it, may find no heap or stack.
    Objects.requireNonNull(Lane.NORMAL);
  }

  final TaskQueue normal = new TaskQueue(CHUNK_SLOTS);

  private final TaskQueue[] normalAlone = {normal};
  final AtomicLong cancelledReservations = new AtomicLong();

  volatile @Nullable Sides sides;

  /** Racing writers only make a sweep come a little early or late. */
  private volatile long removalsAtNextSweep;

  // Written under this object's monitor.
  private volatile boolean paused;
  private volatile boolean closed;
  private @Nullable LongSupplier stamper;

  /** The array has the normal lane first, and then these four. A loop over it needs no heap. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared, and never leaves this class.
  record Sides(TaskQueue high, TaskQueue ahead, TaskQueue low, TaskQueue aside, TaskQueue[] all) {}

  private TaskQueue[] everyQueue() {
    Sides open = sides;
    return open == null ? normalAlone : open.all;
  }

  boolean hasSides() {
    return sides != null;
  }

  synchronized void openSides() {
    if (sides == null) {
      normal.screen();
      // Each is as the normal one before anyone sees it, or a closed pool could seem to hold tasks.
      TaskQueue high = newSide(CHUNK_SLOTS);
      TaskQueue ahead = newSide(CHUNK_SLOTS);
      TaskQueue low = newSide(CHUNK_SLOTS);
      TaskQueue aside = newSide(ASIDE_CHUNK_SLOTS);
      sides = new Sides(high, ahead, low, aside, new TaskQueue[] {normal, high, ahead, low, aside});
    }
  }

  private TaskQueue newSide(int chunkSlots) {
    TaskQueue side = new TaskQueue(chunkSlots);
    side.screen();
    side.stampWith(stamper);
    side.holdBack(paused);
    if (closed) {
      side.close();
    }
    return side;
  }

  /** Returns a lane that is known to be open. */
  TaskQueue open(Lane lane) {
    return Objects.requireNonNull(queueOf(lane));
  }

  /** Returns null for a side lane that is not open. */
  @Nullable TaskQueue queueOf(Lane lane) {
    Sides open = sides;
    if (lane == Lane.NORMAL) {
      return normal;
    }
    if (open == null) {
      return null;
    }
    // Not a switch, whose first use loads a class and so needs the heap and a deep stack.
    if (lane == Lane.ASIDE) {
      return open.aside;
    }
    return lane == Lane.HIGH ? open.high : lane == Lane.LOW ? open.low : open.ahead;
  }

  /** Like {@link TaskQueue#offer} on the normal lane, for a task that is kept in a side lane. */
  long offerToSide(TaskQueue side, Runnable task, @Nullable Place place, long limit) {
    long position = normal.reserve(limit);
    if (position < 0) {
      return position;
    }
    long ownPosition = TaskQueue.FULL;
    try {
      ownPosition = side.offer(task, Long.MAX_VALUE, place);
    } finally {
      if (ownPosition < 0) {
        normal.cancelReservation();
        cancelledReservations.incrementAndGet();
      }
    }
    return ownPosition < 0 ? TaskQueue.CLOSED : position;
  }

  boolean sidesHaveWork() {
    Sides open = sides;
    return open != null && (open.high.hasWork() || open.ahead.hasWork() || open.low.hasWork());
  }

  boolean isExhausted() {
    Sides open = sides;
    return normal.isExhausted()
        && (open == null
            || (open.high.isExhausted() && open.ahead.isExhausted() && open.low.isExhausted()));
  }

  /** Returns how many tasks workers have ever taken. */
  long taken() {
    long taken = 0;
    for (TaskQueue queue : everyQueue()) {
      taken += queue.taken();
    }
    return taken;
  }

  /** Returns how many tasks were ever removed, from any lane. */
  long removed() {
    long removed = 0;
    for (TaskQueue queue : everyQueue()) {
      removed += queue.removed();
    }
    return removed;
  }

  /** Returns how many tasks were ever appended with no reservation. */
  long cameBack() {
    Sides open = sides;
    return open == null ? 0 : open.ahead.appended();
  }

  boolean isClosed() {
    return closed;
  }

  boolean isPaused() {
    return paused;
  }

  synchronized void setPaused(boolean pause) {
    paused = pause;
    for (TaskQueue queue : everyQueue()) {
      queue.holdBack(pause);
    }
  }

  synchronized void stampWith(@Nullable LongSupplier time) {
    stamper = time;
    for (TaskQueue queue : everyQueue()) {
      queue.stampWith(time);
    }
  }

  synchronized void close() {
    closed = true;
    for (TaskQueue queue : everyQueue()) {
      queue.close();
    }
  }

  /** Lets go of emptied chunks that no worker passes, at a cost that is constant per removal. */
  void sweepIfDue(Ledger ledger) {
    long removed = removed();
    if (removed >= removalsAtNextSweep) {
      removalsAtNextSweep = removed + CHUNK_SLOTS + 2 * ledger.held();
      for (TaskQueue queue : everyQueue()) {
        queue.sweep();
      }
    }
  }
}
