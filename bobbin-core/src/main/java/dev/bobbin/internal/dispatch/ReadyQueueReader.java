package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.dispatch.ReadyQueue.Level;
import dev.bobbin.internal.queue.Cursor;
import dev.bobbin.internal.queue.TaskQueue;
import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One worker's way of taking from the {@link ReadyQueue}: by priority, and then oldest first. */
final class ReadyQueueReader {
  /** How often one worker may pass over a task for higher priorities. */
  private static final int MOST_PASSES = 64;

  private final ReadyQueue ready;
  private final TaskQueue normal;
  private final Cursor inNormal;

  /** Null unless the pool steals work. */
  private final @Nullable LocalReader locals;

  private final Position[] positions = new Position[ReadyQueue.PRIORITIES];

  // Made once, as a searching worker that met a full heap would count as searching for good.
  private final IntPredicate hasUngrouped = this::hasUngrouped;
  private final Supplier<@Nullable Runnable> byPriority = this::pollByPriority;
  private final Supplier<@Nullable Runnable> fromLocals;

  private boolean tookLocal;

  /** Set while it has reserved a permit for a task that has not started. */
  private @Nullable RateLimiter permitFrom;

  /** What the worker knows of one priority. */
  private static final class Position {
    final Cursor cursor = new Cursor();

    /** The number of the task that it has been passing over, and how often. */
    long passedTask;

    int passes;
  }

  ReadyQueueReader(ReadyQueue ready, @Nullable LocalReader locals) {
    this.ready = ready;
    this.locals = locals;
    this.fromLocals = locals == null ? () -> null : locals::poll;
    this.normal = ready.normal();
    // Made in this order, the normal cursor is followed by the padding of another.
    Arrays.setAll(positions, priority -> new Position());
    this.inNormal = positions[ReadyQueue.NORMAL].cursor;
  }

  /** Returns what {@link TaskQueue#poll} does. If that is a task, {@link #starting} must follow. */
  @Nullable Runnable poll() {
    if (locals == null && !ready.hasOptions()) {
      return normal.poll(inNormal);
    }
    RateLimiter limiter = ready.limiter();
    return limiter == null ? pollByPriority() : pollWithPermit(limiter, byPriority);
  }

  private @Nullable Runnable pollWithPermit(
      RateLimiter limiter, Supplier<@Nullable Runnable> source) {
    Runnable task = limiter.poll(source);
    if (TaskQueue.isTask(task)) {
      permitFrom = limiter;
    }
    return task;
  }

  /** Reserves a permit for a task that is not polled. If it does, {@link #starting} must follow. */
  boolean tryPermit() {
    RateLimiter limiter = ready.limiter();
    if (limiter == null) {
      return true;
    }
    permitFrom = limiter.reserveIf(() -> true) ? limiter : null;
    return permitFrom != null;
  }

  /** Call this just before the task runs. */
  void starting() {
    RateLimiter limiter = permitFrom;
    if (limiter != null) {
      permitFrom = null;
      limiter.started();
    }
  }

  private @Nullable Runnable pollByPriority() {
    Level[] levels = ready.levels();
    Level level = levels.length == 1 ? levels[0] : choose(levels);
    if (level == null) {
      return null;
    }
    GroupSource groups = ready.groups();
    return groups == null ? pollUngrouped(level) : pollInTurn(level, groups);
  }

  private @Nullable Runnable pollInTurn(Level level, GroupSource groups) {
    Runnable task = groups.poll(level.priority, hasUngrouped);
    if (task == null) {
      task = pollUngrouped(level);
    }
    // It was the turn of the tasks with no group, and another worker has taken the last.
    return task == null
            && groups.hasReady(level.priority)
            && !ready.hidesTasks()
            && !ready.isClosed()
        ? TaskQueue.LOST_RACE
        : task;
  }

  private boolean hasUngrouped(int priority) {
    return oldestUngrouped(ready.level(priority)) != NumberedTask.NONE;
  }

  private @Nullable Runnable pollUngrouped(Level level) {
    return locals != null && level.priority == ReadyQueue.NORMAL
        ? poll(level, locals)
        : poll(level);
  }

  private @Nullable Runnable poll(Level shared, LocalReader locals) {
    Runnable task = locals.pollBeforeShared();
    if (task != null) {
      tookLocal = true;
      return task;
    }
    task = poll(shared);
    tookLocal = false;
    if (task != null) {
      return task;
    }
    tookLocal = true;
    return locals.poll();
  }

  /** Like {@link #poll()}, but takes only from local queues, and yields to other priorities. */
  @Nullable Runnable pollLocal() {
    if (locals == null || hasOtherPriorityThan(ReadyQueue.NORMAL)) {
      return null;
    }
    tookLocal = true;
    RateLimiter limiter = ready.limiter();
    return limiter == null ? locals.poll() : pollWithPermit(limiter, fromLocals);
  }

  private @Nullable Runnable poll(Level level) {
    long released = level.oldestReleased();
    if (released == NumberedTask.NONE || oldestNew(level) < released) {
      return level.queue.poll(positions[level.priority].cursor);
    }
    Runnable task = ready.pollReleased(level, released);
    return task != null || ready.hidesTasks() ? task : TaskQueue.LOST_RACE;
  }

  /**
   * Returns the highest level with a task, or one whose oldest task has been passed over enough.
   */
  private @Nullable Level choose(Level[] levels) {
    Level highest = null;
    for (Level level : levels) {
      long oldest = oldest(level);
      Position position = positions[level.priority];
      if (oldest == NumberedTask.NONE || highest == null) {
        position.passes = 0;
        highest = oldest == NumberedTask.NONE ? highest : level;
      } else if (isStarved(position, oldest)) {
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
    position.passes = (position.passes + 1) % MOST_PASSES;
    return position.passes == 0;
  }

  /**
   * Returns the number of the oldest ready task of a priority, or {@link NumberedTask#NONE}. A task
   * in a group or a local queue is not taken by its number, and counts as the oldest.
   */
  long oldest(int priority) {
    return oldest(ready.level(priority));
  }

  private long oldest(Level level) {
    GroupSource groups = ready.groups();
    return groups != null && groups.hasReady(level.priority)
        ? NumberedTask.BEFORE_ALL
        : oldestUngrouped(level);
  }

  private long oldestUngrouped(Level level) {
    if (locals != null && level.priority == ReadyQueue.NORMAL && locals.hasTask()) {
      return NumberedTask.BEFORE_ALL;
    }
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
    if (ready.hidesTasks()) {
      return ready.isClosed() && ready.isExhausted();
    }
    GroupSource groups = ready.groups();
    for (Level level : ready.levels()) {
      if ((groups != null && groups.hasReady(level.priority))
          || level.queue.hasWork(positions[level.priority].cursor)
          || level.oldestReleased() != NumberedTask.NONE) {
        return true;
      }
    }
    return locals != null && locals.hasWork();
  }

  /** Returns the time that was noted with the task just polled from a slot, or 0. */
  long stamp(int priority) {
    return locals != null && tookLocal && priority == ReadyQueue.NORMAL
        ? locals.stamp()
        : positions[priority].cursor.stamp();
  }
}
