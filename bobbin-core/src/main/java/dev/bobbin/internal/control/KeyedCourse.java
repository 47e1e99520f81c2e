package dev.bobbin.internal.control;

import dev.bobbin.internal.engine.Lane;
import dev.bobbin.internal.engine.Routed;
import dev.bobbin.internal.support.Headroom;
import org.jspecify.annotations.Nullable;

/**
 * The course of a task with a key. Its lock is that of its key's line.
 *
 * <p>While the key is held, the task is queued like any other, as the key is often free by the time
 * that a worker gets to it. If not, it steps aside, and comes back with the key.
 */
final class KeyedCourse extends Course {
  private final Turn turn;

  // Guarded by the lock.
  private long firstStamp;
  private boolean mayHalt;

  /** Links the tasks that one halt cancels, which so needs no heap. */
  private @Nullable KeyedCourse nextDismissed;

  KeyedCourse(Controls controls, Rules rules, Turn turn) {
    super(controls, rules, turn.lock());
    this.turn = turn;
    this.mayHalt = rules.haltsKey();
    turn.course = this;
  }

  String describeKey() {
    return turn.describeKey();
  }

  // Waiting for the key

  @Override
  long append(long places) {
    long mostWaiting = engine.moves.placesToWait(places);
    // Once it is appended, it must get into its line.
    Headroom.toLink();
    boolean mayStart = turn.findLine();
    // A stalled thread may still know its turn from last time, which therefore never opens again.
    boolean aside = !mayStart && age > 0;
    long appended = -1;
    try {
      if (mayStart || engine.notReady.isBelow(mostWaiting)) {
        appended = engine.intake.append(future(), aside ? Lane.ASIDE : rules.lane(), place, places);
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
      return mayStart ? appended : waitForKey(mostWaiting);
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
    if (phase == Phase.QUEUED) {
      turn.open();
      isWaiting = false;
    }
    return Routed.NEEDS_NO_THREAD;
  }

  /** From here on the key reaches it only under the lock. */
  @Override
  void stopWaiting() {
    isWaiting |= turn.close();
    super.stopWaiting();
  }

  @Override
  boolean holdsKey() {
    return turn.holdsKey();
  }

  @Override
  boolean isReadyOrStepsAside() {
    if (holdsKey()) {
      return true;
    }
    try {
      synchronized (lock) {
        isWaiting |= turn.close();
        long stamp = place.stamp();
        if (!holdsKey() && phase == Phase.QUEUED && engine.moves.moveAside(place)) {
          firstStamp = stamp;
          phase = Phase.BEHIND_KEY;
        }
      }
    } catch (OutOfMemoryError heapFull) {
      waitForHeap();
    }
    return false;
  }

  @Override
  long takeFirstStamp() {
    long stamp = firstStamp;
    firstStamp = 0;
    return stamp;
  }

  @Override
  void claimTurn() {
    synchronized (lock) {
      if (phase == Phase.OUTSIDE && !future().isDone()) {
        if (!turn.findLine()) {
          turn.forgetLine();
          throw turn.outOfTurn();
        }
        turn.join();
        phase = Phase.QUEUED;
      } else if (phase == Phase.BEHIND_KEY || (phase == Phase.QUEUED && !holdsKey())) {
        throw turn.outOfTurn();
      }
    }
  }

  @Override
  Course awaited() {
    synchronized (lock) {
      Course holder = turn.firstInLine(any -> true);
      return holder == null ? this : holder;
    }
  }

  @Override
  Course firstInALane() {
    synchronized (lock) {
      // One that is RUNNING may have a slot for a moment yet, and cannot be taken out.
      Course first = turn.firstInLine(each -> each.isInPool() && each.place.isFilled());
      return first == null || !place.isFilled() ? this : first;
    }
  }

  // Passing it on

  @Override
  void leave(boolean afterRun) {
    if (afterRun && future().isDone() && turn.passWithoutLock()) {
      becomeOutsider();
      engine.notReady.takeOff();
      // A worker tells blocked submitters of the room as it takes its next task.
      if (!isCurrentTaskOfWorker()) {
        serve(false);
      }
      return;
    }
    KeyedCourse heir;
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
    turn.takeKey();
    try {
      return inLane || (phase == Phase.BEHIND_KEY && moveToLane());
    } catch (OutOfMemoryError heapFull) {
      // To be tried again outside the lock.
      return false;
    }
  }

  @Override
  void haltKey() {
    if (!rules.haltsKey()) {
      return;
    }
    KeyedCourse dismissed = null;
    synchronized (lock) {
      // Once only, or it could halt a key that its user has just resumed. And not for shutdownNow,
      // which hands the whole line back.
      if (!mayHalt || engine.isClosed()) {
        return;
      }
      turn.halt();
      mayHalt = false;
      // All in this one step, as the runner may pass the key on at any moment.
      for (KeyedCourse last; (last = turn.lastBehind()) != null; dismissed = last) {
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
        KeyedCourse follower = dismissed;
        dismissed = follower.nextDismissed;
        follower.nextDismissed = null;
        follower.future().cancel(false);
      }
    } finally {
      engine.idleWatch.finishEnding();
      engine.moves.announceRemoval();
    }
  }
}
