package dev.bobbin.internal.control;

import static dev.bobbin.internal.engine.OwnQueueEngine.NO_BOUND;

import dev.bobbin.internal.engine.Lane;
import dev.bobbin.internal.engine.OwnQueueEngine;
import dev.bobbin.internal.engine.Routed;
import dev.bobbin.internal.queue.Place;
import dev.bobbin.internal.support.Handles;
import dev.bobbin.internal.support.Headroom;
import dev.bobbin.internal.workers.Worker;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Where one controlled task is, and its moves.
 *
 * <pre>
 *   OUTSIDE --&gt; QUEUED --------------&gt; RUNNING --&gt; OUTSIDE
 *                |  ^ ^                   |
 *                v  | '--- BACKING_OFF &lt;--'
 *              BEHIND_KEY
 * </pre>
 *
 * <p>In every phase but OUTSIDE and RUNNING it has a slot in a lane, and whoever empties that slot
 * has the task. A move fills the new slot before it empties the old one, so the pool never seems
 * empty, and {@code shutdownNow} always finds the task. No user code runs under the lock, but for
 * the key's {@code equals}.
 */
sealed class Course permits KeyedCourse {
  private static final long PAUSE_FOR_HEAP_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  private static final VarHandle PHASE =
      Handles.field(MethodHandles.lookup(), "phase", Phase.class);

  enum Phase {
    OUTSIDE,
    BEHIND_KEY,
    QUEUED,
    RUNNING,
    BACKING_OFF
  }

  final Controls controls;
  final Rules rules;

  final OwnQueueEngine engine;
  final Object lock;

  /** Set once, before the task is submitted. */
  private @Nullable ControlledFuture<?> future;

  /** Changes under the lock, except from QUEUED, which is left by a compare-and-set. */
  volatile Phase phase = Phase.OUTSIDE;

  // Guarded by the lock, or owned by the thread that is running the task.
  long age;
  Place place = new Place();
  private boolean wasTakenOut;

  /** Whether it counts as not ready. An open {@link Turn} says so in place of this. */
  boolean isWaiting;

  /** False while it is run by its submitter, or by whoever was handed it back. */
  boolean hasPlaceInPool;

  /** Outlasts the future's own runner, until the callbacks have run too. */
  private @Nullable Thread runner;

  /** With no lock given, it is its own. */
  Course(Controls controls, Rules rules, @Nullable Object lock) {
    this.controls = controls;
    this.rules = rules;
    this.engine = controls.engine;
    this.lock = lock == null ? this : lock;
  }

  static Course of(Controls controls, Rules rules, @Nullable Object key) {
    return key == null
        ? new Course(controls, rules, null)
        : new KeyedCourse(controls, rules, controls.keys.turnFor(key));
  }

  void belongTo(ControlledFuture<?> owner) {
    future = owner;
  }

  ControlledFuture<?> future() {
    return Objects.requireNonNull(future);
  }

  // Coming in

  /** See {@link Routed#enter}. */
  long enter(long places) {
    synchronized (lock) {
      if (phase != Phase.OUTSIDE || future().isDone()) {
        return Routed.NEEDS_NO_THREAD;
      }
      return append(places);
    }
  }

  /** Needs the lock. */
  long append(long places) {
    long appended = engine.intake.append(future(), rules.lane(), place, places);
    // No call after the append, as it could overflow the stack.
    if (appended >= 0) {
      hasPlaceInPool = true;
      age = appended;
      phase = Phase.QUEUED;
    }
    return appended;
  }

  /** Follows its append. If a rival has had the last place to wait, it undoes that. */
  final boolean startWaiting(long most) {
    isWaiting = engine.notReady.tryAdd(most);
    if (!isWaiting) {
      Headroom.toWake();
      engine.moves.takeBack(place);
    }
    return isWaiting;
  }

  /** Needs the lock. */
  void stopWaiting() {
    if (isWaiting) {
      isWaiting = false;
      engine.notReady.takeOff();
    }
  }

  boolean holdsKey() {
    return true;
  }

  /** See {@link Routed#isReadyOrStepsAside}. */
  boolean isReadyOrStepsAside() {
    return true;
  }

  /** See {@link Routed#claimTurn}. Afterwards it is as if a worker had taken the task. */
  void claimTurn() {
    synchronized (lock) {
      if (phase == Phase.OUTSIDE && !future().isDone()) {
        phase = Phase.QUEUED;
      }
    }
  }

  /** Moves it from aside to its lane, if it is still there and the pool is not stopped. */
  final boolean requeue(Phase from) {
    while (true) {
      try {
        synchronized (lock) {
          return phase == from && moveToLane();
        }
      } catch (OutOfMemoryError heapFull) {
        waitForHeap();
      }
    }
  }

  /** Needs the lock. If it throws, nothing has changed. */
  final boolean moveToLane() {
    Place queued = new Place();
    if (!engine.moves.bringBack(
        future(), rules.lane(), queued, age, /* isMove= */ phase != Phase.RUNNING)) {
      return false;
    }
    stopWaiting();
    place.remove();
    place = queued;
    runner = null;
    phase = Phase.QUEUED;
    return true;
  }

  /** For a step that must be tried again, as nobody else knows that it is due. */
  static void waitForHeap() {
    LockSupport.parkNanos(PAUSE_FOR_HEAP_NANOS);
  }

  final void serve(boolean workerLooksNext) {
    if (!workerLooksNext) {
      engine.wakeForAccepted();
      engine.startThreadsForAccepted();
    }
    engine.moves.announceMove();
  }

  // Running

  /** See {@link Routed#takeFirstStamp}. */
  long takeFirstStamp() {
    return 0;
  }

  /**
   * Returns whether the caller is to run it, and then to call {@link #backOff} or {@link #leave}.
   */
  boolean begin() {
    // Without the lock if it can, as the key's submitter uses that too ({@code keys}).
    if (!holdsKey() || !claim(Phase.QUEUED)) {
      synchronized (lock) {
        claimTurn();
        if (!claim(Phase.QUEUED)) {
          return false;
        }
      }
    }
    runner = Thread.currentThread();
    // A worker has emptied the slot already. Anyone else who calls run() has not.
    boolean removed = place.remove();
    place.clear();
    if (removed) {
      engine.moves.announceRemoval();
    }
    return true;
  }

  /** Whoever wins this has the task: nobody else moves it or runs it. */
  private boolean claim(Phase from) {
    return PHASE.compareAndSet(this, from, Phase.RUNNING);
  }

  /** Like {@link #backOff} for no time at all. Returns false if it has to go that way after all. */
  boolean goAgain() {
    synchronized (lock) {
      if (!hasPlaceInPool || future().isDone() || !moveToLane()) {
        return false;
      }
    }
    serve(isCurrentTaskOfWorker());
    return true;
  }

  /**
   * Puts it aside with its key still held. Returns false if it has ended, the pool is stopped, or
   * the pool is full and never had room for it.
   */
  boolean backOff() {
    synchronized (lock) {
      long places = hasPlaceInPool ? NO_BOUND : engine.crew().places();
      long appended =
          future().isDone() ? -1 : engine.intake.append(future(), Lane.ASIDE, place, places);
      if (appended >= 0 && startWaiting(engine.moves.placesToWait(places))) {
        age = hasPlaceInPool ? age : appended;
        hasPlaceInPool = true;
        runner = null;
        phase = Phase.BACKING_OFF;
        return true;
      }
    }
    engine.moves.announceRemoval();
    return false;
  }

  boolean wasTakenOut() {
    synchronized (lock) {
      return wasTakenOut && phase == Phase.OUTSIDE;
    }
  }

  boolean hasPlaceInPool() {
    synchronized (lock) {
      return hasPlaceInPool;
    }
  }

  @Nullable Thread runner() {
    synchronized (lock) {
      return runner;
    }
  }

  void endBackOff() {
    if (requeue(Phase.BACKING_OFF)) {
      serve(false);
    }
  }

  /** Returns the task that must end before this one can: itself, or the holder of its key. */
  Course awaited() {
    return this;
  }

  /** See {@link Routed#firstInLine}. */
  Course firstInALane() {
    return this;
  }

  boolean isInPool() {
    Phase now = phase;
    return now != Phase.OUTSIDE && now != Phase.RUNNING;
  }

  /** Takes it from the queue for a waiting worker to run. */
  boolean takeToHelp() {
    synchronized (lock) {
      if (phase != Phase.QUEUED || !place.remove()) {
        return false;
      }
    }
    engine.moves.announceRemoval();
    return true;
  }

  /** For whoever has just taken it. */
  long queuedAt() {
    long first = takeFirstStamp();
    return first == 0 ? place.stamp() : first;
  }

  // Going out

  /** Takes it out of its lane and its line. Returns false if it is in no lane. */
  boolean takeOut() {
    boolean removed;
    boolean claimed;
    synchronized (lock) {
      stopWaiting();
      removed = place.remove();
      Phase now = phase;
      // A worker that has taken a task may never run it, if beforeExecute throws.
      boolean mayClaim = removed ? now != Phase.RUNNING : now == Phase.QUEUED && future().isDone();
      claimed = mayClaim && claim(now);
      wasTakenOut |= claimed;
    }
    if (!claimed) {
      if (removed) {
        engine.moves.announceRemoval();
      }
      return false;
    }
    try {
      haltKey();
    } finally {
      leave(false);
      engine.moves.announceRemoval();
    }
    return true;
  }

  /** The body has returned, or will not start. */
  void leave(boolean afterRun) {
    becomeOutsider();
  }

  final void becomeOutsider() {
    hasPlaceInPool = false;
    runner = null;
    place.clear();
    phase = Phase.OUTSIDE;
  }

  /** If so, that worker goes to the queue next, and waking another would be waste. */
  final boolean isCurrentTaskOfWorker() {
    Worker worker = engine.crew().currentWorker();
    return worker != null && worker.currentTask() == future;
  }

  /** If the user asked for it: refuses its key's later tasks, and cancels those behind it. */
  void haltKey() {}
}
