package dev.bobbin.internal.engine;

import dev.bobbin.internal.queue.Place;
import dev.bobbin.internal.queue.TaskQueue;
import dev.bobbin.internal.support.PaddedLong;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A pool's queues: the normal one and, from the first {@link Routed} task on, one for each other
 * {@link Lane}.
 *
 * <p>A task for a side lane first reserves a slot of the normal one. So that queue's length alone
 * counts every admission, and one compare-and-set keeps the bound exact across all lanes.
 */
final class Lanes {
  /** A quarter of this slows {@code futures} by a sixth; four times this gains nothing. */
  private static final int CHUNK_SLOTS = 512;

  /** Small, as one task that stays aside for long keeps its whole chunk. */
  private static final int ASIDE_CHUNK_SLOTS = 64;

  /** How often one worker may pass over a lane before it looks there first. */
  private static final int MOST_PASSES = 64;

  final TaskQueue normal = new TaskQueue(CHUNK_SLOTS);

  private volatile @Nullable Sides sides;

  /** A past count, which keeps submitters off a line that workers write for each keyed task. */
  private final PaddedLong removedFromAsideHint = new PaddedLong();

  /** Racing writers only make a sweep come a little early or late. */
  private volatile long removalsAtNextSweep;

  // Written under this object's monitor.
  private volatile boolean paused;
  private volatile boolean closed;

  private record Sides(TaskQueue high, TaskQueue low, TaskQueue aside) {}

  boolean hasSides() {
    return sides != null;
  }

  synchronized void openSides() {
    if (sides == null) {
      // Each is as the normal one before anyone sees it, or a closed pool could seem to hold tasks.
      sides = new Sides(newSide(CHUNK_SLOTS), newSide(CHUNK_SLOTS), newSide(ASIDE_CHUNK_SLOTS));
    }
  }

  private TaskQueue newSide(int chunkSlots) {
    TaskQueue side = new TaskQueue(chunkSlots);
    side.holdBack(paused);
    if (closed) {
      side.close();
    }
    return side;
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
    return lane == Lane.HIGH ? open.high : lane == Lane.LOW ? open.low : open.aside;
  }

  /** Like {@link TaskQueue#offer}, with a second limit that is the side lane's own. */
  long offerToSide(
      TaskQueue side, Runnable task, @Nullable Place place, long limit, long ownLimit) {
    long position = normal.reserve(limit);
    if (position < 0) {
      return position;
    }
    long ownPosition = TaskQueue.FULL;
    try {
      ownPosition = side.offer(task, ownLimit, place);
    } finally {
      if (ownPosition < 0) {
        normal.cancelReservation();
      }
    }
    return ownPosition < 0 ? TaskQueue.CLOSED : position;
  }

  /** Whether there is something for a worker to act on. See {@link TaskQueue#hasWork}. */
  boolean hasWork() {
    return normal.hasWork() || sidesHaveWork();
  }

  private boolean sidesHaveWork() {
    Sides open = sides;
    return open != null && (open.high.hasWork() || open.low.hasWork());
  }

  boolean isExhausted() {
    Sides open = sides;
    return normal.isExhausted()
        && (open == null || (open.high.isExhausted() && open.low.isExhausted()));
  }

  /** Returns how many tasks were ever removed, from any lane. */
  long removed() {
    Sides open = sides;
    return normal.removed()
        + (open == null ? 0 : open.high.removed() + open.low.removed() + open.aside.removed());
  }

  /** Returns how many tasks are aside. While they come and go, it errs low. */
  long aside() {
    Sides open = sides;
    return open == null ? 0 : Math.max(0, open.aside.appended() - open.aside.removed());
  }

  /** Returns the limit that lets at most this many tasks be aside, or -1 if that many are. */
  long asideLimit(long most) {
    TaskQueue aside = Objects.requireNonNull(sides).aside;
    long appended = aside.appended();
    long limit = removedFromAsideHint.getOpaque() + most;
    if (appended >= limit) {
      long removed = aside.removed();
      removedFromAsideHint.setOpaque(removed);
      limit = removed + most;
    }
    return appended < limit ? limit : -1;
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
      open.low.holdBack(pause);
    }
  }

  synchronized void close() {
    closed = true;
    normal.close();
    Sides open = sides;
    if (open != null) {
      open.high.close();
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
        open.low.sweep();
        open.aside.sweep();
      }
    }
  }

  /** One worker's way of taking from the lanes. */
  final class Reader {
    // Padded, as they are written for every task and submitters read the objects around them.
    private final PaddedLong inNormal = new PaddedLong();
    private final PaddedLong inHigh = new PaddedLong();
    private final PaddedLong inLow = new PaddedLong();

    private int normalPassed;
    private int lowPassed;

    /** Returns what {@link TaskQueue#poll} does. */
    @Nullable Runnable poll() {
      Sides open = sides;
      return open == null ? normal.poll(inNormal) : pollByPriority(open);
    }

    boolean hasWork() {
      return normal.hasWork(inNormal) || sidesHaveWork();
    }

    private @Nullable Runnable pollByPriority(Sides open) {
      Runnable task = ++lowPassed > MOST_PASSES ? pollLow(open) : null;
      if (task == null && ++normalPassed > MOST_PASSES) {
        task = pollNormal();
      }
      if (task == null) {
        task = open.high.poll(inHigh);
      }
      if (task == null) {
        task = pollNormal();
      }
      return task == null ? pollLow(open) : task;
    }

    private @Nullable Runnable pollNormal() {
      normalPassed = 0;
      return normal.poll(inNormal);
    }

    private @Nullable Runnable pollLow(Sides open) {
      lowPassed = 0;
      return open.low.poll(inLow);
    }
  }
}
