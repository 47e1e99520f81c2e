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

  /** This also initialises the enum, whose first use may otherwise find no heap or stack. */
  private static final Lane[] ALL = Lane.values();

  final TaskQueue normal = new TaskQueue(CHUNK_SLOTS);

  final AtomicLong cancelledReservations = new AtomicLong();

  volatile @Nullable Sides sides;

  /** Racing writers only make a sweep come a little early or late. */
  private volatile long removalsAtNextSweep;

  // Written under this object's monitor.
  private volatile boolean paused;
  private volatile boolean closed;
  private @Nullable LongSupplier stamper;

  record Sides(TaskQueue high, TaskQueue ahead, TaskQueue low, TaskQueue aside) {}

  boolean hasSides() {
    return sides != null;
  }

  synchronized void openSides() {
    if (sides == null) {
      normal.screen();
      // Each is as the normal one before anyone sees it, or a closed pool could seem to hold tasks.
      sides =
          new Sides(
              newSide(CHUNK_SLOTS),
              newSide(CHUNK_SLOTS),
              newSide(CHUNK_SLOTS),
              newSide(ASIDE_CHUNK_SLOTS));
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

  /** Whether there is something for a worker to act on. See {@link TaskQueue#hasWork}. */
  boolean hasWork() {
    return normal.hasWork() || sidesHaveWork();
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
    for (Lane lane : ALL) {
      TaskQueue queue = queueOf(lane);
      taken += queue == null ? 0 : queue.taken();
    }
    return taken;
  }

  /** Returns how many tasks were ever removed, from any lane. */
  long removed() {
    Sides open = sides;
    return normal.removed()
        + (open == null
            ? 0
            : open.high.removed()
                + open.ahead.removed()
                + open.low.removed()
                + open.aside.removed());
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
    normal.holdBack(pause);
    Sides open = sides;
    if (open != null) {
      open.high.holdBack(pause);
      open.ahead.holdBack(pause);
      open.low.holdBack(pause);
    }
  }

  synchronized void stampWith(@Nullable LongSupplier time) {
    stamper = time;
    for (Lane lane : ALL) {
      TaskQueue queue = queueOf(lane);
      if (queue != null) {
        queue.stampWith(time);
      }
    }
  }

  synchronized void close() {
    closed = true;
    normal.close();
    Sides open = sides;
    if (open != null) {
      open.high.close();
      open.ahead.close();
      open.low.close();
      open.aside.close();
    }
  }

  /** Lets go of emptied chunks that no worker passes, at a cost that is constant per removal. */
  void sweepIfDue(Ledger ledger) {
    long removed = removed();
    if (removed >= removalsAtNextSweep) {
      removalsAtNextSweep = removed + CHUNK_SLOTS + 2 * ledger.held();
      normal.sweep();
      Sides open = sides;
      if (open != null) {
        open.high.sweep();
        open.ahead.sweep();
        open.low.sweep();
        open.aside.sweep();
      }
    }
  }
}
