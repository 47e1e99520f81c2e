package dev.bobbin.internal.engine;

import dev.bobbin.internal.queue.TaskQueue;
import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.support.Tally;
import dev.bobbin.internal.threads.PoolThread;
import dev.bobbin.internal.workers.Crew;
import dev.bobbin.internal.workers.Feed;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * How one worker finds its next task in Bobbin's queue.
 *
 * <pre>
 *   busy --queue empty, or keeps losing the head--&gt; searching --nothing to do--&gt; asleep
 *    ^'--------------------takes a task----------------' ^'--------woken----------' |
 *    '------------------------timed out, and may not retire-------------------------'
 * </pre>
 */
final class OwnQueueFeed implements Feed {
  /** Lost races after which a worker asks whether it is in the way ({@code flood}). */
  private static final int LOSSES_BEFORE_SEARCHING = 4;

  /**
   * A caller who waits for each result can be there once or twice by chance ({@code round-trip}).
   */
  private static final int LONG_STREAK = 4;

  /** Wakes that a worker does before its own task: some 200 µs ({@code ramp-up}). */
  private static final int MOST_WAKES = 64;

  /** Keeps a worker that may not retire, for tasks that may not start, from asking without end. */
  private static final long NEEDED_LATER_NANOS = 1_000_000_000;

  private final OwnQueueEngine engine;
  private final Crew crew;
  private final Lanes tasks;
  private final LaneReader reader;
  private final IdleWorkers idle;
  private final Turnstile turnstile;
  private final Tally.Hand completions;
  private final IdleWorkers.Sleeper sleeper = new IdleWorkers.Sleeper();

  private long leastIdleNanos;
  private int losses;
  private boolean released;

  /** The tasks that it has found waiting since it last found none, up to a long streak. */
  private int streak;

  OwnQueueFeed(OwnQueueEngine engine) {
    this.engine = engine;
    this.crew = engine.crew;
    this.tasks = engine.lanes;
    this.reader = new LaneReader(tasks, engine::isReadyOrStepsAside);
    this.idle = engine.idle;
    this.turnstile = engine.turnstile;
    this.completions = engine.ledger.newCompletionCounter();
  }

  @Override
  public @Nullable Runnable next() {
    while (!mustLeave()) {
      Runnable task = poll();
      if (task == null && streak > 0) {
        boolean onARoll = streak == LONG_STREAK;
        streak = 0;
        task = onARoll && !isAwaited() && engine.spinner.standBack() ? poll() : null;
      }
      if (isTask(task)) {
        // Not written for every task, as submitters read the objects around this one.
        if (streak < LONG_STREAK) {
          streak++;
        }
        announceRoom();
        return task;
      }
      task = search(/* justEmpty= */ task == null);
      if (task != null) {
        return task;
      }
    }
    completions.returnLane();
    announceRoom();
    engine.mayBeEmpty();
    if (reader.hasWork()) {
      // All at once at the end, or the threads would leave one after another.
      idle.wakeUnlessSearching(isOver() ? MOST_WAKES : 1);
    }
    return null;
  }

  @Override
  public long queuedAt(Runnable task) {
    Routed routed = engine.asRouted(task);
    long earlier = routed == null ? 0 : routed.takeFirstStamp();
    return earlier == 0 ? reader.stamp() : earlier;
  }

  @Override
  public void taskEnded() {
    completions.increment();
  }

  @Override
  public void rouse() {
    LockSupport.unpark(sleeper.thread);
  }

  /**
   * Pairs with Turnstile.watchForRoom(). The count in {@link #taskEnded} has no fence of its own,
   * so this must follow the worker's next atomic write, or each side could miss the other's. That
   * such a write keeps an earlier store ahead of a later volatile read is true of HotSpot, and more
   * than the memory model requires.
   */
  private void announceRoom() {
    turnstile.signalRoom();
  }

  /** Whether somebody waits for room or for an idle pool, and so for this worker's search. */
  private boolean isAwaited() {
    return turnstile.blocked() > 0 || engine.idleWatch.isWatched();
  }

  private boolean mustLeave() {
    if (!released && crew.isOverstaffed()) {
      released = crew.tryRetire(0);
    }
    return released || crew.isStopping();
  }

  /** Returns what {@link TaskQueue#poll} does, but gives up only after several lost races. */
  private @Nullable Runnable poll() {
    Runnable task;
    while ((task = reader.poll()) == TaskQueue.LOST_RACE) {
      if (++losses == LOSSES_BEFORE_SEARCHING) {
        losses = 0;
        break;
      }
    }
    return task;
  }

  private static boolean isTask(@Nullable Runnable polled) {
    return polled != null && polled != TaskQueue.LOST_RACE;
  }

  /** Counts as idle until it returns: with a task, or with null to be asked again. */
  private @Nullable Runnable search(boolean justEmpty) {
    idle.beginSearch();
    announceRoom();
    try {
      engine.mayBeEmpty();
    } catch (OutOfMemoryError heapFull) {
      passSearchOn();
      throw heapFull;
    }
    long pauses = 0;
    // Each look costs cache misses in a pool that is mostly idle, and sleep() takes another.
    for (boolean look = !justEmpty; !isOver(); look = true) {
      if (busyWorkers() > 0 && engine.pace.isFast()) {
        // One searcher is enough to notice when the others block.
        if (!idle.hasSeveralSearchers()) {
          engine.pace.pause(pauses++);
          continue;
        }
      } else {
        Runnable task = look ? poll() : null;
        if (isTask(task)) {
          passSearchOn();
          return task;
        }
        if (task != null || engine.spinner.spinUntil(LaneReader::hasWork, reader)) {
          continue;
        }
      }
      if (!sleep()) {
        return null;
      }
      pauses = 0;
    }
    released = true;
    idle.endSearch();
    return null;
  }

  private boolean isOver() {
    return crew.isShutdown() && (crew.isStopping() || tasks.isExhausted());
  }

  private int busyWorkers() {
    return crew.size() - idle.count();
  }

  /** Must come before the task, which may block for ever. */
  private void passSearchOn() {
    // Pairs with step 2 of Intake.enqueue(): a submitter that saw this worker searching
    // woke nobody, so the queue is read after the search has ended.
    if (idle.endSearch() && reader.hasWork()) {
      // If the busy workers complete next to nothing, tasks block: wake one for each at once.
      int busy = busyWorkers();
      long backlog = busy > 1 && engine.pace.wasStalled() ? engine.ledger.runnable() - busy : 1;
      idle.wakeUnlessSearching((int) Math.max(1, Math.min(backlog, MOST_WAKES)));
    }
  }

  /** Returns true once woken to search, or false after timing out. */
  private boolean sleep() {
    if (sleeper.thread == null) {
      sleeper.thread = Thread.currentThread();
    }
    completions.returnLane();
    // Pairs with step 2 of Intake.enqueue(), as in passSearchOn(). The sleeper woken here
    // is usually this one, being on top.
    if (idle.lieDown(sleeper) && reader.hasWork()) {
      idle.wakeUnlessSearching(1);
    }
    PoolThread.releaseLoader();
    try {
      return parkUntilWoken();
    } finally {
      PoolThread.reclaimLoader();
    }
  }

  private boolean parkUntilWoken() {
    long start = System.nanoTime();
    long slept = 0;
    while (sleeper.isAsleep()) {
      long allowed = Math.max(crew.idleNanosAllowed(), leastIdleNanos);
      if (slept >= allowed && idle.getUp(sleeper)) {
        released = crew.tryRetire(slept);
        leastIdleNanos = tasks.isPaused() || engine.notReady.count() > 0 ? NEEDED_LATER_NANOS : 0;
        return false;
      }
      // A stray interrupt would turn every park into a spin. Shutdown has its own wake.
      Thread.interrupted();
      if (allowed == Deadline.FOREVER) {
        LockSupport.park(this);
      } else {
        LockSupport.parkNanos(this, allowed - slept);
      }
      slept = System.nanoTime() - start;
    }
    engine.spinner.parkedFor(slept);
    return true;
  }
}
