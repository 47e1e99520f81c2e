package dev.bobbin.internal.control;

import static dev.bobbin.internal.engine.OwnQueueEngine.NO_BOUND;

import dev.bobbin.internal.engine.Lane;
import dev.bobbin.internal.engine.OwnQueueEngine;
import dev.bobbin.internal.engine.Routed;
import dev.bobbin.internal.queue.Place;
import dev.bobbin.internal.workers.Worker;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Where one controlled task is, and its moves.
 *
 * <pre>
 *   OUTSIDE --key is held--&gt; BEHIND_KEY --first in line--.
 *      |                                                  v
 *      '--key is free, or there is none---------------&gt; QUEUED --&gt; RUNNING --&gt; OUTSIDE
 *                                                         ^           |
 *                                                    BACKING_OFF &lt;----'
 * </pre>
 *
 * <p>In every phase but OUTSIDE and RUNNING it has a slot in a lane, and whoever empties that slot
 * has the task. A move fills the new slot before it empties the old one, so the pool never seems
 * empty, and {@code shutdownNow} always finds the task. No user code runs under the lock, but for
 * the key's {@code equals}.
 */
final class Course {
  private static final long PAUSE_FOR_HEAP_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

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
  private final Keys.@Nullable Turn turn;
  private final Object lock;

  /** Set once, before the task is submitted. */
  private @Nullable ControlledFuture<?> future;

  // Guarded by the lock.
  private Phase phase = Phase.OUTSIDE;
  private Place place = new Place();
  private boolean mayHalt;
  private boolean wasTakenOut;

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
    this.turn = rules.key() == null ? null : controls.keys.new Turn(this, rules.key());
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
      boolean mayStart = turn == null || turn.join();
      long held = -1;
      try {
        held = engine.append(future(), mayStart ? rules.lane() : Lane.ASIDE, place, places);
      } finally {
        if (held >= 0) {
          hasPlaceInPool = true;
          phase = mayStart ? Phase.QUEUED : Phase.BEHIND_KEY;
        } else if (turn != null) {
          turn.leave();
        }
      }
      return held < 0 || mayStart ? held : Routed.NEEDS_NO_THREAD;
    }
  }

  /** See {@link Routed#claimTurn}. Afterwards it is as if a worker had taken the task. */
  void claimTurn() {
    synchronized (lock) {
      if (phase == Phase.OUTSIDE && !future().isDone()) {
        if (turn != null && !turn.join()) {
          turn.leave();
          throw turn.outOfTurn();
        }
        phase = Phase.QUEUED;
      } else if (phase == Phase.BEHIND_KEY) {
        throw Objects.requireNonNull(turn).outOfTurn();
      }
    }
  }

  /** Moves it from aside to its lane, if it is still there and the pool is not stopped. */
  private boolean requeue(Phase from) {
    while (true) {
      try {
        synchronized (lock) {
          Place queued = new Place();
          if (phase != from || engine.append(future(), rules.lane(), queued, NO_BOUND) < 0) {
            return false;
          }
          place.remove();
          place = queued;
          phase = Phase.QUEUED;
          return true;
        }
      } catch (OutOfMemoryError heapFull) {
        waitForHeap();
      }
    }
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
    engine.announceRemoval();
  }

  // Running

  /**
   * Returns whether the caller is to run it, and then to call {@link #backOff} or {@link #leave}.
   */
  boolean begin() {
    boolean removed;
    synchronized (lock) {
      if (phase != Phase.QUEUED) {
        claimTurn();
      }
      if (phase != Phase.QUEUED) {
        return false;
      }
      // A worker has emptied the slot already. Anyone else who calls run() has not.
      removed = place.remove();
      place.clear();
      phase = Phase.RUNNING;
      runner = Thread.currentThread();
    }
    if (removed) {
      engine.announceRemoval();
    }
    return true;
  }

  /**
   * Puts it aside with its key still held. Returns false if it has ended, the pool is stopped, or
   * the pool is full and never had room for it.
   */
  boolean backOff() {
    synchronized (lock) {
      long places = hasPlaceInPool ? NO_BOUND : engine.places();
      if (!future().isDone() && engine.append(future(), Lane.ASIDE, place, places) >= 0) {
        phase = Phase.BACKING_OFF;
        hasPlaceInPool = true;
        runner = null;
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
    synchronized (lock) {
      Course holder = turn == null ? null : turn.holder();
      return holder == null ? this : holder;
    }
  }

  boolean isInPool() {
    synchronized (lock) {
      return phase != Phase.OUTSIDE && phase != Phase.RUNNING;
    }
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

  String describeKey() {
    return Objects.requireNonNull(turn).describeKey();
  }

  // Going out

  /** Takes it out of its lane and its line. Returns false if it is in no lane. */
  boolean takeOut() {
    synchronized (lock) {
      // A worker that has taken a task may never run it, if beforeExecute throws.
      if (!place.remove() && !(phase == Phase.QUEUED && future().isDone())) {
        return false;
      }
      wasTakenOut = true;
      // Neither to be moved nor to be run, until it has left its line.
      phase = Phase.RUNNING;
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
    Course heir;
    synchronized (lock) {
      phase = Phase.OUTSIDE;
      hasPlaceInPool = false;
      runner = null;
      place.clear();
      heir = turn == null ? null : turn.leave();
    }
    if (heir != null && heir.requeue(Phase.BEHIND_KEY)) {
      heir.serve(afterRun && isCurrentTaskOfWorker());
    }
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
