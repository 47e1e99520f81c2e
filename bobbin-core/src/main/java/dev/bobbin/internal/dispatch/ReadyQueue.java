package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.queue.TaskQueue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The tasks that are ready to run. Each priority has a lock-free queue of new tasks, and a heap of
 * those that a {@link Gate} has released, which are taken by their number.
 *
 * <p>Every task that is accepted fills one slot of the normal queue: with itself, or with a
 * reservation if it is kept elsewhere. So one compare-and-set both checks the bound and gives the
 * task its number. The exception is a task in one of the {@link LocalQueues}, which has no number.
 */
public final class ReadyQueue {
  public static final int HIGH = 0;
  public static final int NORMAL = 1;
  public static final int LOW = 2;
  public static final int PRIORITIES = 3;

  /** A quarter of this slows {@code futures} by a sixth; four times this gains nothing. */
  private static final int CHUNK_SLOTS = 512;

  private final TaskQueue normal = new TaskQueue(CHUNK_SLOTS);
  private final TaskCount count = new TaskCount(this, normal);

  /** Racing writers only make a sweep come a little early or late. */
  private volatile long removalsAtNextSweep;

  // Written under this object's monitor.
  private volatile Level[] levels = {new Level(NORMAL, NORMAL, normal)};
  private volatile Level[] locals = {};
  private volatile Level[] all = levels;
  private volatile boolean hasOptions;
  private volatile @Nullable RateLimiter limiter;
  private volatile @Nullable GroupSource groups;
  private volatile boolean paused;
  private boolean throttled;
  private volatile boolean hidden;
  private volatile boolean closed;
  private volatile long stampingSince;
  private volatile long takenFromHeaps;

  /** The ready tasks of one priority, or of one local queue. */
  static final class Level {
    /** Its priority, or for a local queue a number above those. */
    final int id;

    final int priority;
    final TaskQueue queue;
    private final TaskHeap released = new TaskHeap();
    private volatile long oldestReleased = NumberedTask.NONE;

    private Level(int id, int priority, TaskQueue queue) {
      this.id = id;
      this.priority = priority;
      this.queue = queue;
    }

    /** Returns the number of the oldest task in the heap, or {@link NumberedTask#NONE}. */
    long oldestReleased() {
      return oldestReleased;
    }

    private void heapChanged() {
      NumberedTask<?> oldest = released.oldest();
      oldestReleased = oldest == null ? NumberedTask.NONE : oldest.number;
    }
  }

  TaskQueue normal() {
    return normal;
  }

  TaskCount count() {
    return count;
  }

  /** Returns the normal level alone, until priorities are used. Then all three, highest first. */
  Level[] levels() {
    return levels;
  }

  Level level(int priority) {
    Level[] now = levels;
    return now[now.length == 1 ? 0 : priority];
  }

  /** Returns the levels of the local queues, which have the normal priority and an empty heap. */
  Level[] locals() {
    return locals;
  }

  /** Returns {@link #levels}, with {@link #locals} ahead of the normal one. */
  Level[] all() {
    return all;
  }

  /** Whether it has ever had a {@link NumberedTask} or a rate limit. */
  boolean hasOptions() {
    return hasOptions;
  }

  @Nullable RateLimiter limiter() {
    return limiter;
  }

  synchronized void limitWith(@Nullable RateLimiter rate) {
    hasOptions = true;
    limiter = rate;
  }

  @Nullable GroupSource groups() {
    return groups;
  }

  synchronized void setGroups(GroupSource source) {
    hasOptions = true;
    groups = source;
  }

  /** Must come before a {@link NumberedTask} of this priority is offered. */
  void enable(int priority) {
    if (!hasOptions || (priority != NORMAL && levels.length == 1)) {
      addLevels(priority);
    }
  }

  private synchronized void addLevels(int priority) {
    hasOptions = true;
    if (priority != NORMAL && levels.length == 1) {
      setLevels(new Level[] {newLevel(HIGH, HIGH), levels[0], newLevel(LOW, LOW)}, locals);
    }
  }

  synchronized Level addLocal() {
    Level[] more = Arrays.copyOf(locals, locals.length + 1);
    Level added = newLevel(PRIORITIES + locals.length, NORMAL);
    more[locals.length] = added;
    setLevels(levels, more);
    return added;
  }

  private void setLevels(Level[] byPriority, Level[] local) {
    List<Level> joined = new ArrayList<>(List.of(byPriority));
    joined.addAll(joined.indexOf(level(NORMAL)), List.of(local));
    // First, so that a level is counted, paused and closed by the time that it gets a task.
    all = joined.toArray(new Level[0]);
    levels = byPriority;
    locals = local;
  }

  private Level newLevel(int id, int priority) {
    TaskQueue queue = new TaskQueue(CHUNK_SLOTS);
    queue.stampWith(stampingSince == 0 ? null : System::nanoTime);
    queue.setPaused(hidden);
    if (closed) {
      queue.close();
    }
    return new Level(id, priority, queue);
  }

  // New tasks

  /**
   * Like {@link TaskQueue#offer}, unless the pool would then hold more than {@code bound}.
   *
   * @param task null to reserve a place for a task that a gate will hold
   * @param own the task again, if it is the pool's
   */
  long append(@Nullable Runnable task, @Nullable PoolTask<?> own, long bound) {
    // A stale count of departures can only refuse too soon.
    long departed = count.departedAtLeast();
    while (true) {
      long limit = departed + bound;
      long position = task == null ? normal.reserve(limit) : offer(task, own, limit);
      if (position != TaskQueue.FULL) {
        return position;
      }
      long before = departed;
      departed = count.departed();
      if (departed == before) {
        return position;
      }
    }
  }

  private long offer(Runnable task, @Nullable PoolTask<?> own, long limit) {
    if (own == null || own.priority() == NORMAL) {
      return normal.offer(task, limit, own);
    }
    long position = normal.reserve(limit);
    if (position < 0) {
      return position;
    }
    long inLevel = TaskQueue.FULL;
    try {
      ((NumberedTask<?>) own).number = position;
      inLevel = level(own.priority()).queue.offer(task, Long.MAX_VALUE, own);
    } finally {
      if (inLevel < 0) {
        count.reservedForNothing();
      }
    }
    return inLevel < 0 ? TaskQueue.CLOSED : position;
  }

  // Released tasks

  /** Returns false if it is closed. */
  synchronized boolean addReleased(NumberedTask<?> task) {
    if (!closed) {
      count.released();
      addToHeap(task);
    }
    return !closed;
  }

  /** Like {@link #addReleased}, for a task that has just run and keeps its place and its number. */
  synchronized boolean addAgain(NumberedTask<?> task) {
    if (!closed) {
      count.readmitted();
      addToHeap(task);
    }
    return !closed;
  }

  private void addToHeap(NumberedTask<?> task) {
    Level level = level(task.priority());
    level.released.add(task);
    task.location = this;
    level.heapChanged();
  }

  /** Takes a task for the calling worker, if it is still the oldest and there is no pause. */
  synchronized @Nullable NumberedTask<?> pollReleased(Level level, long number) {
    NumberedTask<?> oldest = level.released.oldest();
    if (hidden || oldest == null || oldest.number != number) {
      return null;
    }
    takeFromHeap(oldest);
    takenFromHeaps = takenFromHeaps + 1;
    return oldest;
  }

  synchronized boolean removeReleased(NumberedTask<?> task) {
    boolean isHere = task.location == this;
    if (isHere) {
      takeFromHeap(task);
      count.removed();
    }
    return isHere;
  }

  private void takeFromHeap(NumberedTask<?> task) {
    Level level = level(task.priority());
    level.released.remove(task);
    task.own();
    level.heapChanged();
  }

  synchronized int countReleased(Level level) {
    return level.released.size();
  }

  synchronized @Nullable NumberedTask<?> peekReleased(Level level, Predicate<Runnable> wanted) {
    return level.released.oldest(wanted);
  }

  synchronized void listReleased(Level level, List<NumberedTask<?>> sink) {
    level.released.listInto(sink);
  }

  // Counts

  /** Returns how many tasks of the high or the low priority are here. */
  long sizeOf(int priority) {
    Level level = level(priority);
    return level.priority == NORMAL
        ? 0
        : countReleased(level)
            - level.queue.taken()
            - level.queue.removed()
            + level.queue.appended();
  }

  /** Returns how many slots of local queues were ever filled. */
  long appendedLocally() {
    long appended = 0;
    for (Level level : locals) {
      appended += level.queue.appended();
    }
    return appended;
  }

  boolean hasPriorities() {
    return levels.length > 1;
  }

  /** Returns how many tasks of higher priorities workers have taken, not counting released ones. */
  long takenFromSlotsAbove(int priority) {
    long taken = 0;
    for (Level level : all) {
      taken += level.priority < priority ? level.queue.taken() : 0;
    }
    return taken;
  }

  long takenFromGroups() {
    GroupSource source = groups;
    return source == null ? 0 : source.taken();
  }

  /** Returns how many tasks workers have ever taken from here. */
  long taken() {
    long taken = takenFromHeaps + takenFromGroups();
    for (Level level : all) {
      taken += level.queue.taken();
    }
    return taken;
  }

  /** Returns how many tasks were ever removed from a slot. */
  long removedFromSlots() {
    long removed = 0;
    for (Level level : all) {
      removed += level.queue.removed();
    }
    return removed;
  }

  /** Unlinks emptied chunks that no worker passes, at a cost that is constant per removal. */
  void sweepIfDue() {
    long removed = count.removedSoFar();
    if (removed >= removalsAtNextSweep) {
      removalsAtNextSweep = removed + CHUNK_SLOTS + 2 * count.held();
      for (Level level : all) {
        level.queue.sweep();
      }
    }
  }

  // Times of arrival, for monitors

  synchronized void stamp(boolean wanted) {
    stampingSince = wanted ? System.nanoTime() : 0;
    for (Level level : all) {
      level.queue.stampWith(wanted ? System::nanoTime : null);
    }
  }

  long timeIfWanted() {
    return stampingSince == 0 ? 0 : System.nanoTime();
  }

  /** A task that came before the first monitor did counts from then. */
  long waitStart(long noted) {
    return noted == 0 ? stampingSince : noted;
  }

  // Pausing and closing

  /** Whether it hides its tasks from workers: for a pause, or for want of a permit. */
  boolean hidesTasks() {
    return hidden;
  }

  boolean isPaused() {
    return paused;
  }

  synchronized void setPaused(boolean pause) {
    paused = pause;
    hideOrShow();
  }

  synchronized void setThrottled(boolean throttle) {
    throttled = throttle;
    hideOrShow();
  }

  private void hideOrShow() {
    hidden = paused || throttled;
    for (Level level : all) {
      level.queue.setPaused(hidden);
    }
  }

  boolean isClosed() {
    return closed;
  }

  synchronized void close() {
    closed = true;
    for (Level level : all) {
      level.queue.close();
    }
  }

  /** Closes it unless a gate may yet release a task. Returns whether it did. */
  synchronized boolean closeIfPlain() {
    if (!hasOptions) {
      close();
    }
    return !hasOptions;
  }

  /** Whether it is closed and empty, which is final. */
  boolean isExhausted() {
    for (Level level : all) {
      if (!level.queue.isExhausted() || level.oldestReleased != NumberedTask.NONE) {
        return false;
      }
    }
    return true;
  }
}
