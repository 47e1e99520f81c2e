package dev.bobbin.internal.engine;

import dev.bobbin.internal.queue.Bookmark;
import dev.bobbin.internal.queue.TaskQueue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One worker's way of taking from the lanes: by priority, and so that none is starved. */
final class LaneReader {
  /** How often one worker may pass over a lane before it looks there first. */
  private static final int MOST_PASSES = 64;

  /** Keeps a key with a long, old line from holding up the tasks of other keys for long. */
  private static final int MOST_AHEAD_IN_A_ROW = 8;

  private static final int HIGH = 0;
  private static final int AHEAD = 1;
  private static final int NORMAL = 2;
  private static final int LOW = 3;

  private final Lanes lanes;
  private final TaskQueue normal;
  private final Bookmark inNormal;
  private final Bookmark[] bookmarks = new Bookmark[4];

  /** The bookmark that was last used. An index, as storing a reference would cost a fence. */
  private int last = NORMAL;

  private int normalPassed;
  private int lowPassed;
  private int aheadInARow;

  /** The test is put to each task once the side lanes are open. */
  LaneReader(Lanes lanes, Predicate<Object> mayTake) {
    this.lanes = lanes;
    this.normal = lanes.normal;
    // Made in this order, the normal one is followed by the padding of another.
    for (int lane = HIGH; lane <= LOW; lane++) {
      bookmarks[lane] = new Bookmark(mayTake);
    }
    this.inNormal = bookmarks[NORMAL];
  }

  /** Returns what {@link TaskQueue#poll} does. */
  @Nullable Runnable poll() {
    Lanes.Sides open = lanes.sides;
    return open == null ? normal.poll(inNormal) : pollByPriority(open);
  }

  /** Returns the time that was noted with the task just taken, or 0. */
  long stamp() {
    return bookmarks[last].stamp();
  }

  boolean hasWork() {
    return normal.hasWork(inNormal) || lanes.sidesHaveWork();
  }

  private @Nullable Runnable pollByPriority(Lanes.Sides open) {
    Runnable task = ++lowPassed > MOST_PASSES ? pollLow(open) : null;
    if (task == null && ++normalPassed > MOST_PASSES) {
      task = pollNormal(open);
    }
    if (task == null) {
      task = pollIn(open.high(), HIGH);
    }
    if (task == null) {
      task = pollNormal(open);
    }
    return task == null ? pollLow(open) : task;
  }

  private @Nullable Runnable pollNormal(Lanes.Sides open) {
    normalPassed = 0;
    Runnable task = null;
    if (aheadInARow == MOST_AHEAD_IN_A_ROW) {
      aheadInARow = 0;
      task = pollIn(normal, NORMAL);
    }
    if (task == null) {
      task = pollIn(open.ahead(), AHEAD);
      aheadInARow = task == null ? 0 : aheadInARow + 1;
    }
    return task == null ? pollIn(normal, NORMAL) : task;
  }

  private @Nullable Runnable pollLow(Lanes.Sides open) {
    lowPassed = 0;
    return pollIn(open.low(), LOW);
  }

  private @Nullable Runnable pollIn(TaskQueue queue, int lane) {
    last = lane;
    return queue.poll(bookmarks[lane]);
  }
}
