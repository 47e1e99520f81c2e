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
 * <p>A task whose key is held is queued like any other, as the key is often free by the time that a
 * worker gets to it. If not, it steps aside, BEHIND_KEY, and comes back with the key.
 *
 * <p>In every phase but OUTSIDE and RUNNING it has a slot in a lane, and whoever empties that slot
 * has the task. A move fills the new slot before it empties the old one, so the pool never seems
 * empty, and {@code shutdownNow} always finds the task. No user code runs under the lock, but for
 * the key's {@code equals}.
 */
final class Course {
  private static final long PAUSE_FOR_HEAP_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  private static final VarHandle PHASE =
      Handles.field(MethodHandles.lookup(), "phase", Phase.class);

  private enum Phase {
    OUTSIDE,
    BEHIND_KEY,
    QUEUED,
    RUNNING,
    BACKING_OFF
  }

  final Controls controls;
  final Rules rules;

  private final OwnQueueEngine engine;
  private final @Nullable Turn turn;
  private final Object lock;

  /** Set once, before the task is submitted. */
  private @Nullable ControlledFuture<?> future;

  /** Changes under the lock, except from QUEUED, which is left by a compare-and-set. */
  private volatile Phase phase = Phase.OUTSIDE;

  // Guarded by the lock, or owned by the thread that is running the task.
  private long age;
  private long firstStamp;
  private Place place = new Place();
  private boolean mayHalt;
  private boolean wasTakenOut;

  /** Whether it counts as not ready. While its turn is open, the turn says so in place of this. */
  private boolean isWaiting;

  /** False while it is run by its submitter, or by whoever was handed it back. */
  private boolean hasPlaceInPool;

  /** Outlasts the future's own runner, until the callbacks have run too. */
  private @Nullable Thread runner;

  /** Links the tasks that one halt cancels, which so needs no heap. */
  private @Nullable Course nextDismissed;

  Course(Controls controls, Rules rules) {
    this.controls = controls;
    this.rules = rules;
    this.engine = controls.engine;
    this.turn = rules.key() == null ? null : new Turn(controls.keys, this, rules.key());
    this.lock = turn == null ? this : turn.lock();
    this.mayHalt = rules.haltsKey();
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
      return turn == null ? enterLane(places) : enterLine(turn, places);
    }
  }

  private long enterLane(long places) {
    long appended = engine.append(future(), rules.lane(), place, places);
    // No call after the append, as it could overflow the stack.
    if (appended >= 0) {
      hasPlaceInPool = true;
      age = appended;
      phase = Phase.QUEUED;
    }
    return appended;
  }

  private long enterLine(Turn turn, long places) {
    // Once it is appended, it must get into its line.
    Headroom.toLink();
    boolean mayStart = turn.findLine();
    // A stalled thread may still know its turn from last time, which therefore never opens again.
    boolean aside = !mayStart && age > 0;
    long appended = -1;
    try {
      if (mayStart || engine.notReady.isBelow(engine.placesToWait(places))) {
        appended = engine.append(future(), aside ? Lane.ASIDE : rules.lane(), place, places);
      }
    } finally {
      if (appended < 0) {
        turn.forgetLine();
      }
    }
    if (appended < 0) {
      return appended;
    }
    turn.join();
    hasPlaceInPool = true;
    age = appended;
    phase = aside ? Phase.BEHIND_KEY : Phase.QUEUED;
    try {
      return mayStart ? appended : waitForKey(engine.placesToWait(places));
    } catch (StackOverflowError overflow) {
      // It is in, and its submitter must learn of that. At worst it counts as needing a thread.
      return Routed.NEEDS_NO_THREAD;
    }
  }

  private long waitForKey(long most) {
    if (!startWaiting(most)) {
      leave(false);
      return -1;
    }
    if (turn != null && phase == Phase.QUEUED) {
      turn.open();
      isWaiting = false;
    }
    return Routed.NEEDS_NO_THREAD;
  }

  /** Follows its append. If a rival has had the last place to wait, it undoes that. */
  private boolean startWaiting(long most) {
    isWaiting = engine.notReady.tryAdd(most);
    if (!isWaiting) {
      Headroom.toWake();
      engine.takeBack(place);
    }
    return isWaiting;
  }

  /** Needs the lock. From here on the key reaches it only under the lock. */
  private void closeTurn() {
    isWaiting |= turn != null && turn.close();
  }

  private void stopWaiting() {
    closeTurn();
    if (isWaiting) {
      isWaiting = false;
      engine.notReady.takeOff();
    }
  }

  private boolean holdsKey() {
    return turn == null || turn.holdsKey();
  }

  /** See {@link Routed#isReadyOrStepsAside}. */
  boolean isReadyOrStepsAside() {
    if (holdsKey()) {
      return true;
    }
    try {
      synchronized (lock) {
        closeTurn();
        long stamp = place.stamp();
        if (!holdsKey() && phase == Phase.QUEUED && engine.moveAside(place)) {
          firstStamp = stamp;
          phase = Phase.BEHIND_KEY;
        }
      }
    } catch (OutOfMemoryError heapFull) {
      waitForHeap();
    }
    return false;
  }

  /** See {@link Routed#claimTurn}. Afterwards it is as if a worker had taken the task. */
  void claimTurn() {
    synchronized (lock) {
      if (phase == Phase.OUTSIDE && !future().isDone()) {
        if (turn != null) {
          if (!turn.findLine()) {
            turn.forgetLine();
            throw turn.outOfTurn();
          }
          turn.join();
        }
        phase = Phase.QUEUED;
      } else if (phase == Phase.BEHIND_KEY || (phase == Phase.QUEUED && !holdsKey())) {
        throw Objects.requireNonNull(turn).outOfTurn();
      }
    }
  }

  /** Moves it from aside to its lane, if it is still there and the pool is not stopped. */
  private boolean requeue(Phase from) {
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
  private boolean moveToLane() {
    Place queued = new Place();
    if (!engine.bringBack(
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

  private void serve(boolean workerLooksNext) {
    if (!workerLooksNext) {
      engine.wakeForAccepted();
      engine.startThreadsForAccepted();
    }
    engine.announceMove();
  }

  // Running

  /** See {@link Routed#takeFirstStamp}. */
  long takeFirstStamp() {
    long stamp = firstStamp;
    firstStamp = 0;
    return stamp;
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
      engine.announceRemoval();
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
      long appended = future().isDone() ? -1 : engine.append(future(), Lane.ASIDE, place, places);
      if (appended >= 0 && startWaiting(engine.placesToWait(places))) {
        age = hasPlaceInPool ? age : appended;
        hasPlaceInPool = true;
        runner = null;
        phase = Phase.BACKING_OFF;
        return true;
      }
    }
    engine.announceRemoval();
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
    if (turn == null) {
      return this;
    }
    synchronized (lock) {
      return Objects.requireNonNullElse(turn.firstInLine(any -> true), this);
    }
  }

  /** See {@link Routed#firstInLine}. */
  Course firstInALane() {
    if (turn == null) {
      return this;
    }
    synchronized (lock) {
      // One that is RUNNING may have a slot for a moment yet, and cannot be taken out.
      Course first = turn.firstInLine(each -> each.isInPool() && each.place.isFilled());
      return first == null || !place.isFilled() ? this : first;
    }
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
    engine.announceRemoval();
    return true;
  }

  /** For whoever has just taken it. */
  long queuedAt() {
    long first = takeFirstStamp();
    return first == 0 ? place.stamp() : first;
  }

  String describeKey() {
    return Objects.requireNonNull(turn).describeKey();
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
        engine.announceRemoval();
      }
      return false;
    }
    try {
      haltKey();
    } finally {
      leave(false);
      engine.announceRemoval();
    }
    return true;
  }

  /** Passes the key on. The body has returned, or will not start. */
  void leave(boolean afterRun) {
    if (turn == null) {
      becomeOutsider();
      return;
    }
    if (afterRun && future().isDone() && turn.passWithoutLock()) {
      becomeOutsider();
      engine.notReady.takeOff();
      serve(isCurrentTaskOfWorker());
      return;
    }
    Course heir;
    boolean queued;
    synchronized (lock) {
      becomeOutsider();
      heir = turn.leave();
      queued = heir != null && heir.inheritKey();
    }
    if (heir != null && (queued || heir.requeue(Phase.BEHIND_KEY))) {
      serve(afterRun && isCurrentTaskOfWorker());
    }
  }

  /** Needs the lock. Returns whether it is now in its lane. */
  private boolean inheritKey() {
    boolean inLane = phase == Phase.QUEUED;
    if (inLane) {
      stopWaiting();
    }
    Objects.requireNonNull(turn).takeKey();
    try {
      return inLane || (phase == Phase.BEHIND_KEY && moveToLane());
    } catch (OutOfMemoryError heapFull) {
      // To be tried again outside the lock.
      return false;
    }
  }

  private void becomeOutsider() {
    hasPlaceInPool = false;
    runner = null;
    place.clear();
    phase = Phase.OUTSIDE;
  }

  /** If so, that worker goes to the queue next, and waking another for the heir would be waste. */
  private boolean isCurrentTaskOfWorker() {
    Worker worker = engine.crew().currentWorker();
    return worker != null && worker.currentTask() == future;
  }

  /** If the user asked for it: refuses the key's later tasks, and cancels those behind this one. */
  void haltKey() {
    if (!rules.haltsKey() || turn == null) {
      return;
    }
    Course dismissed = null;
    synchronized (lock) {
      // Once only, or it could halt a key that its user has just resumed. And not for shutdownNow,
      // which hands the whole line back.
      if (!mayHalt || engine.isClosed()) {
        return;
      }
      turn.halt();
      mayHalt = false;
      // All in this one step, as the runner may pass the key on at any moment.
      for (Course last; (last = turn.lastBehind()) != null; dismissed = last) {
        last.mayHalt = false;
        last.nextDismissed = dismissed;
        last.stopWaiting();
        last.place.remove();
        last.leave(false);
      }
      engine.idleWatch.beginEnding();
    }
    try {
      while (dismissed != null) {
        Course follower = dismissed;
        dismissed = follower.nextDismissed;
        follower.nextDismissed = null;
        follower.future().cancel(false);
      }
    } finally {
      engine.idleWatch.finishEnding();
      engine.announceRemoval();
    }
  }
}
