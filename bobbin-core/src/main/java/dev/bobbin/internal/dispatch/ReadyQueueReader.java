package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.dispatch.ReadyQueue.Level;
import dev.bobbin.internal.queue.Cursor;
import dev.bobbin.internal.queue.TaskQueue;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One worker's way of taking from the {@link ReadyQueue}: by priority, and then oldest first. */
final class ReadyQueueReader {
  /** How often one worker may pass over a task for higher priorities. */
  private static final int MOST_PASSES = 64;

  private final ReadyQueue ready;
  private final TaskQueue normal;
  private final Cursor inNormal;
  private final Position[] positions = new Position[ReadyQueue.PRIORITIES];

  /** What the worker knows of one priority. */
  private static final class Position {
    final Cursor cursor = new Cursor();

    /** The number of the task that it has been passing over, and how often. */
    long passedTask;

    int passes;
  }

  ReadyQueueReader(ReadyQueue ready) {
    this.ready = ready;
    this.normal = ready.normal();
    // Made in this order, the normal cursor is followed by the padding of another.
    Arrays.setAll(positions, priority -> new Position());
    this.inNormal = positions[ReadyQueue.NORMAL].cursor;
  }

  /** Returns what {@link TaskQueue#poll} does. */
  @Nullable Runnable poll() {
    if (!ready.hasOptions()) {
      return normal.poll(inNormal);
    }
    Level[] levels = ready.levels();
    Level level = levels.length == 1 ? levels[0] : choose(levels);
    return level == null ? null : poll(level);
  }

  private @Nullable Runnable poll(Level level) {
    long released = level.oldestReleased();
    if (released == NumberedTask.NONE || oldestNew(level) < released) {
      return level.queue.poll(positions[level.priority].cursor);
    }
    Runnable task = ready.pollReleased(level, released);
    return task != null || ready.isPaused() ? task : TaskQueue.LOST_RACE;
  }

  /**
   * Returns the highest level with a task, or one whose oldest task has been passed over enough.
   */
  private @Nullable Level choose(Level[] levels) {
    Level highest = null;
    for (Level level : levels) {
      long oldest = oldest(level);
      if (oldest == NumberedTask.NONE) {
        continue;
      }
      if (highest == null) {
        highest = level;
      } else if (isStarved(positions[level.priority], oldest)) {
        return level;
      }
    }
    return highest;
  }

  private static boolean isStarved(Position position, long oldest) {
    if (position.passedTask != oldest) {
      position.passedTask = oldest;
      position.passes = 0;
    }
    return ++position.passes >= MOST_PASSES;
  }

  /** Returns the number of the oldest ready task of a priority, or {@link NumberedTask#NONE}. */
  long oldest(int priority) {
    return oldest(ready.level(priority));
  }

  private long oldest(Level level) {
    return Math.min(level.oldestReleased(), oldestNew(level));
  }

  private long oldestNew(Level level) {
    Cursor cursor = positions[level.priority].cursor;
    Runnable first = level.queue.peek(cursor);
    if (first == null) {
      return NumberedTask.NONE;
    }
    // Never NONE: the task may be leaving, and there may be others behind it.
    return level.priority == ReadyQueue.NORMAL
        ? cursor.position()
        : Math.min(((NumberedTask<?>) first).number, NumberedTask.NONE - 1);
  }

  boolean hasOtherPriorityThan(int priority) {
    for (Level level : ready.levels()) {
      if (level.priority != priority && oldest(level) != NumberedTask.NONE) {
        return true;
      }
    }
    return false;
  }

  /** Whether there is something to act on: a task, or the end of a closed queue. */
  boolean hasWork() {
    for (Level level : ready.levels()) {
      if (level.queue.hasWork(positions[level.priority].cursor)
          || (level.oldestReleased() != NumberedTask.NONE && !ready.isPaused())) {
        return true;
      }
    }
    return false;
  }

  /** Returns the time that was noted with the task just polled from a slot, or 0. */
  long stamp(int priority) {
    return positions[priority].cursor.stamp();
  }
}
