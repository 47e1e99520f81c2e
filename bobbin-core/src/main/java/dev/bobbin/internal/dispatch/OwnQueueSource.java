package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.queue.Chunk;
import dev.bobbin.internal.queue.TaskQueue;
import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.support.Spinner;
import dev.bobbin.internal.support.StripedCounter;
import dev.bobbin.internal.threads.PoolThread;
import dev.bobbin.internal.workers.TaskSource;
import dev.bobbin.internal.workers.WorkerSet;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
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
final class OwnQueueSource implements TaskSource {
  /** Lost races after which a worker asks whether it is in the way ({@code flood}). */
  private static final int LOSSES_BEFORE_SEARCHING = 4;

  /**
   * A caller who waits for each result can be there once or twice by chance ({@code round-trip}).
   */
  private static final int LONG_STREAK = 4;

  /**
   * Asking whether a sweep is due reads lines that other workers write ({@code
   * stealing-recursion}).
   */
  private static final int HELPS_PER_SWEEP = 512;

  /** Keeps a worker that may not retire, for tasks that may not start, from asking without end. */
  private static final long NEEDED_LATER_NANOS = 1_000_000_000;

  private final OwnQueueDispatcher dispatcher;
  private final WorkerSet workers;
  private final ThroughputGauge gauge;
  private final Spinner spinner;
  private final ReadyQueue ready;
  private final ReadyQueueReader reader;
  private final @Nullable LocalReader locals;
  private final Turn turn;
  private final IdleWorkers idle;
  private final WaitQueue blockedSubmitters;
  private final StripedCounter.Writer completions;
  private final StripedCounter.Writer helped;
  private final IdleWorkers.Sleeper sleeper = new IdleWorkers.Sleeper();

  private long leastIdleNanos;
  private int losses;
  private int helps;
  private boolean mayLeave;

  /** Only the first task after a sleep is timed, as a reading of the clock is small beside that. */
  private boolean timesNextTask;

  private long timedSince;

  /** The tasks that it has found waiting since it last found none, up to a long streak. */
  private int streak;

  OwnQueueSource(
      OwnQueueDispatcher dispatcher,
      ThroughputGauge gauge,
      Spinner spinner,
      @Nullable LocalReader locals) {
    this.locals = locals;
    this.helped = dispatcher.helped.new Writer();
    this.dispatcher = dispatcher;
    this.gauge = gauge;
    this.spinner = spinner;
    this.workers = dispatcher.workers;
    this.ready = dispatcher.readyQueue();
    this.reader = new ReadyQueueReader(ready, locals);
    this.turn = new Turn(workers, ready, reader);
    this.idle = dispatcher.idleWorkers();
    this.blockedSubmitters = dispatcher.blockedSubmitters;
    this.completions = dispatcher.taskCount().newCompletionCounter();
  }

  @Override
  public @Nullable Runnable next() {
    while (!mustLeave()) {
      Runnable task = poll();
      if (task == null && streak > 0) {
        task = pollAfterStreak();
      }
      if (TaskQueue.isTask(task)) {
        // Not written for every task, as submitters read the objects around this one.
        if (streak < LONG_STREAK) {
          streak++;
        }
        announceRoom();
        shareLocalTasks();
        return took(Objects.requireNonNull(task));
      }
      task = search(/* justEmpty= */ task == null);
      if (task != null) {
        return took(task);
      }
    }
    leave();
    return null;
  }

  private @Nullable Runnable pollAfterStreak() {
    boolean hadLongStreak = streak == LONG_STREAK;
    streak = 0;
    return hadLongStreak && !isAwaited() && spinner.letProducerAhead() ? poll() : null;
  }

  private void leave() {
    returnCounters();
    if (locals != null) {
      locals.release();
    }
    announceRoom();
    dispatcher.quiescence().check();
    if (reader.hasWork()) {
      // All at once at the end, or the threads would leave one after another.
      idle.wakeUnlessSearching(isOver() ? IdleWorkers.MOST_WAKES : 1);
    }
  }

  /** A searcher may be waiting for this very core while another core is idle, so wake one more. */
  private void shareLocalTasks() {
    if (locals != null
        && locals.isDueToShare()
        && idle.hasSleepers()
        && gauge.hasSpareCore(workers.size() - idle.count())) {
      idle.wake(1);
    }
  }

  /** Does what a task with options, or one that the last task released, needs after a take. */
  private Runnable took(Runnable task) {
    if (ready.hasOptions()) {
      if (dispatcher.asOwn(task) instanceof NumberedTask<?> own && own.location instanceof Chunk) {
        own.waitingSince = reader.stamp(own.priority());
        own.own();
      }
      turn.begin();
      // A searcher may have looked at the heap before the release, and at the slots after the take.
      boolean leftWork = turn.takeRelease() && reader.hasWork();
      if (leftWork) {
        idle.wakeUnlessSearching(1);
      }
      // One task's end may free both a key and a group, and permits come back unannounced.
      if (leftWork || dispatcher.overload().takeHeldBackThreads()) {
        dispatcher.startThreadsForAccepted();
      }
      reader.starting();
    }
    return task;
  }

  /** Returns the task if it has options and this worker owns it. */
  private @Nullable NumberedTask<?> asOwned(Runnable task) {
    return ready.hasOptions()
            && task instanceof NumberedTask<?> own
            && own.location == Thread.currentThread()
        ? own
        : null;
  }

  @Override
  public long queuedAt(Runnable task) {
    NumberedTask<?> owned = asOwned(task);
    return owned == null ? reader.stamp(ReadyQueue.NORMAL) : owned.queuedAt();
  }

  @Override
  public @Nullable Runnable taskEnded(Runnable task) {
    if (timesNextTask) {
      timesNextTask = false;
      gauge.taskTook(System.nanoTime() - timedSince);
    }
    NumberedTask<?> owned = asOwned(task);
    Runnable next = null;
    try {
      next = owned == null ? null : owned.leave(turn);
      return next;
    } finally {
      if (next == null) {
        completions.increment();
      } else {
        // The handover has counted the completion, and an unlock has followed.
        announceRoom();
        reader.starting();
      }
    }
  }

  LocalQueues.Local localQueue() {
    return Objects.requireNonNull(locals).own();
  }

  /** Claims a task, with a permit if it needs one, to run it inside the worker's own. */
  boolean takeToHelp(BooleanSupplier claim) {
    if (!dispatcher.overload().startIf(claim)) {
      return false;
    }
    blockedSubmitters.signal();
    if (++helps % HELPS_PER_SWEEP == 0) {
      ready.sweepIfDue();
    }
    return true;
  }

  /** Returns its argument. */
  boolean countHelp(boolean hasHelped) {
    if (hasHelped) {
      helped.increment();
    }
    return hasHelped;
  }

  @Override
  public void wake() {
    LockSupport.unpark(sleeper.thread);
  }

  /**
   * Pairs with WaitQueue.awaitAsFirst(). The count in {@link #taskEnded} has no fence of its own,
   * so this must follow the worker's next atomic write, or each side could miss the other's. That
   * such a write keeps an earlier store ahead of a later volatile read is true of HotSpot, and more
   * than the memory model requires.
   */
  private void announceRoom() {
    blockedSubmitters.signal();
  }

  /** Whether somebody waits for room or for an idle pool, and so for this worker's search. */
  private boolean isAwaited() {
    return blockedSubmitters.size() > 0 || dispatcher.quiescence().isAwaited();
  }

  private boolean mustLeave() {
    if (!mayLeave && workers.isOverLimit()) {
      mayLeave = workers.tryRetire(0);
    }
    return mayLeave || workers.isStopping();
  }

  /** Returns what {@link TaskQueue#poll} does, but gives up only after several lost races. */
  @SuppressWarnings("ReferenceEquality")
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

  /** Counts as idle until it returns: with a task, or with null to be asked again. */
  private @Nullable Runnable search(boolean justEmpty) {
    idle.beginSearch();
    announceRoom();
    try {
      dispatcher.quiescence().check();
    } catch (OutOfMemoryError heapFull) {
      passSearchOn();
      throw heapFull;
    }
    long pauses = 0;
    // Each look costs cache misses in a pool that is mostly idle, and sleep() takes another.
    for (boolean look = !justEmpty; !isOver(); look = true) {
      int busy = workers.size() - idle.count();
      boolean fast = gauge.isFast(busy);
      Runnable task = fast ? stealIfACoreIsSpare(busy) : look ? poll() : null;
      if (TaskQueue.isTask(task)) {
        passSearchOn();
        if (timesNextTask) {
          timedSince = System.nanoTime();
        }
        return task;
      }
      if (fast) {
        // One searcher is enough to notice when the others block.
        if (!idle.hasSeveralSearchers()) {
          gauge.pause(pauses++);
          continue;
        }
      } else if (task != null || spinner.spinUntil(ReadyQueueReader::hasWork, reader)) {
        continue;
      }
      if (!sleep()) {
        return null;
      }
      pauses = 0;
    }
    mayLeave = true;
    idle.endSearch();
    return null;
  }

  /** However tiny a local task is, it may begin a chain that needs no shared queue. */
  private @Nullable Runnable stealIfACoreIsSpare(int busyWorkers) {
    return gauge.hasSpareCore(busyWorkers) ? reader.pollLocal() : null;
  }

  private boolean isOver() {
    return workers.isShutdown() && (workers.isStopping() || ready.isExhausted());
  }

  /** Must come before the task, which may block for ever. */
  private void passSearchOn() {
    // Pairs with OwnQueueDispatcher.dispatch(): a submitter that saw this worker searching
    // woke nobody, so the queue is read after the search has ended.
    boolean wasLast = idle.endSearch();
    boolean slow = idle.tasksAreSlow();
    // Slow tasks are not left to another searcher, which may have lost its core.
    if ((wasLast || (slow && idle.wantsWake())) && reader.hasWork()) {
      idle.wake(wasLast && (slow || gauge.wasStalled()) ? tasksWithoutAWorker() : 1);
    }
  }

  private long tasksWithoutAWorker() {
    return Math.max(1, dispatcher.taskCount().runnable() - (workers.size() - idle.sleepers()));
  }

  private void returnCounters() {
    completions.returnCell();
    helped.returnCell();
    turn.handovers.returnCell();
  }

  /** Returns true once woken to search, or false after timing out. */
  private boolean sleep() {
    if (sleeper.thread == null) {
      sleeper.thread = Thread.currentThread();
    }
    returnCounters();
    // Pairs with OwnQueueDispatcher.dispatch(), as in passSearchOn(). The sleeper woken here
    // is usually this one, being on top.
    if (idle.startSleeping(sleeper) && reader.hasWork()) {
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
      long allowed = Math.max(workers.idleNanosAllowed(), leastIdleNanos);
      if (slept >= allowed && idle.stopSleeping(sleeper)) {
        mayLeave = workers.tryRetire(slept);
        leastIdleNanos =
            ready.hidesTasks() || dispatcher.countInGates() > 0 ? NEEDED_LATER_NANOS : 0;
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
    spinner.parkedFor(slept);
    timesNextTask = true;
    return true;
  }
}
