package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.support.PaddedLong;
import dev.bobbin.internal.support.StackGuard;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The workers that have no task. Each is either <em>searching</em>, which means that it will look
 * at the queue again unasked, or <em>asleep</em>.
 *
 * <p>The rule is that while a task is queued and a worker sleeps, some worker is searching. So a
 * submitter wakes a sleeper only if nobody searches, and the last to stop searching looks at the
 * queue once more after it has stopped counting.
 *
 * <p>Sleepers form a stack: the warmest thread is reused, and those at the bottom time out.
 */
final class IdleWorkers {
  /** Wakes that a thread does before it goes on: some 200 µs ({@code ramp-up}). */
  static final int MOST_WAKES = 64;

  private static final long SLEEPER = 1;
  private static final long SEARCHER = 1L << Integer.SIZE;

  /** Searchers in the high half and sleepers in the low, so that a submitter reads one word. */
  private final PaddedLong counts = new PaddedLong();

  private final Stack sleepers = new Stack();

  /** See {@link #wantsWake}. Until a task has been timed, tasks may block. */
  private volatile long wakeBelow = Long.MAX_VALUE;

  /** One worker's place in the stack. */
  static final class Sleeper {
    volatile @Nullable Thread thread;
    private volatile boolean asleep;
    private @Nullable Sleeper above;
    private @Nullable Sleeper below;

    /** Once this turns false, the worker already counts as searching. */
    boolean isAsleep() {
      return asleep;
    }
  }

  /** Returns searchers and sleepers together. */
  int count() {
    long now = counts.get();
    return (int) (now / SEARCHER + now % SEARCHER);
  }

  int sleepers() {
    return (int) counts.get();
  }

  /** Returns how often a worker has ever gone to sleep. */
  long sleeps() {
    synchronized (sleepers) {
      return sleepers.pushes;
    }
  }

  boolean hasSleepers() {
    return sleepers() != 0;
  }

  /** Whether a new task should get a sleeper: if nobody is searching, or tasks are slow. */
  boolean wantsWake() {
    long now = counts.get();
    return now < wakeBelow && (int) now != 0;
  }

  boolean tasksAreSlow() {
    return wakeBelow != SEARCHER;
  }

  void setTasksAreSlow(boolean slow) {
    // Written only when it changes, as every submission reads it.
    if (slow != tasksAreSlow()) {
      wakeBelow = slow ? Long.MAX_VALUE : SEARCHER;
    }
  }

  boolean hasSeveralSearchers() {
    return counts.get() >= 2 * SEARCHER;
  }

  void beginSearch() {
    counts.addAndGet(SEARCHER);
  }

  /** Returns true if the caller must now check the queue for the sake of the sleepers. */
  boolean endSearch() {
    return onlySleepers(counts.addAndGet(-SEARCHER));
  }

  /** Turns a searcher into a sleeper. Returns true if the caller must now check the queue. */
  boolean startSleeping(Sleeper sleeper) {
    synchronized (sleepers) {
      sleepers.push(sleeper);
      return onlySleepers(counts.addAndGet(SLEEPER - SEARCHER));
    }
  }

  /** Takes a sleeper that timed out off the stack. Returns false if it was woken first. */
  boolean stopSleeping(Sleeper sleeper) {
    synchronized (sleepers) {
      if (!sleeper.asleep) {
        return false;
      }
      counts.addAndGet(-SLEEPER);
      sleepers.remove(sleeper);
      return true;
    }
  }

  /** Whether a new task would have to wake somebody. */
  boolean needsWaking() {
    return onlySleepers(counts.get());
  }

  /** Like {@link #wake}, unless somebody is searching already. */
  void wakeUnlessSearching(int wanted) {
    if (needsWaking()) {
      wake(wanted);
    }
  }

  /** Turns up to this many sleepers into searchers. */
  void wake(long wanted) {
    long left = Math.min(wanted, MOST_WAKES);
    while (left > 0 && wakeOne()) {
      left--;
    }
  }

  private boolean wakeOne() {
    // A sleeper that counts as searching and is never woken would keep all others asleep.
    StackGuard.checkForAFewCalls();
    Sleeper sleeper;
    synchronized (sleepers) {
      sleeper = sleepers.top;
      if (sleeper == null) {
        return false;
      }
      // It counts as searching before it runs, so the submitters that follow wake nobody.
      counts.addAndGet(SEARCHER - SLEEPER);
      sleepers.remove(sleeper);
    }
    if (sleeper.thread != Thread.currentThread()) {
      LockSupport.unpark(sleeper.thread);
    }
    return true;
  }

  private static boolean onlySleepers(long counts) {
    return counts > 0 && counts < SEARCHER;
  }

  /** Guarded by its own monitor, which is held for a few writes and never across a wait. */
  private static final class Stack {
    @Nullable Sleeper top;
    long pushes;

    void push(Sleeper sleeper) {
      sleeper.below = top;
      if (top != null) {
        top.above = sleeper;
      }
      top = sleeper;
      pushes++;
      sleeper.asleep = true;
    }

    void remove(Sleeper sleeper) {
      if (sleeper.above == null) {
        top = sleeper.below;
      } else {
        sleeper.above.below = sleeper.below;
      }
      if (sleeper.below != null) {
        sleeper.below.above = sleeper.above;
      }
      sleeper.above = null;
      sleeper.below = null;
      sleeper.asleep = false;
    }
  }
}
