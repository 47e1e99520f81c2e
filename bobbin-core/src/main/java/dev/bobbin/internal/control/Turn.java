package dev.bobbin.internal.control;

import dev.bobbin.internal.support.Handles;
import dev.bobbin.internal.support.Reporter;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One task's place in its key's {@link Line}. Methods need the monitor of {@link #lock}, unless
 * they say otherwise.
 *
 * <pre>
 *   CLOSED --open--&gt; OPEN --passWithoutLock, by the task before it--&gt; HOLDS
 *     | ^---close-----'                                                 ^
 *     '------------------------------takeKey----------------------------'
 * </pre>
 *
 * <p>A turn is open while its task waits in its own lane, where getting the key changes nothing
 * else. So a busy key passes in one compare-and-set, far from the end at which its submitter works
 * ({@code keys-few}). Whoever would move or remove a task closes its turn first.
 */
final class Turn {
  /** Bounds the ended turns that stay in a line. */
  private static final int MOST_PASSES_WITHOUT_LOCK = 32;

  private static final int CLOSED = -2;
  private static final int OPEN = -1;

  /** From this up, the state also counts the ended turns that stand before it. */
  private static final int HOLDS = 0;

  private static final VarHandle STATE = Handles.field(MethodHandles.lookup(), "state", int.class);

  /**
   * Set by its task. Null once that has ended and is still in its line, which must not keep the
   * task.
   */
  @Nullable KeyedCourse course;

  @Nullable Turn previous;
  volatile @Nullable Turn next;

  private final LineTable stripe;
  private final Object key;
  private final int hash;
  private @Nullable Line line;
  private volatile int state = CLOSED;

  Turn(LineTable stripe, Object key, int hash) {
    this.stripe = stripe;
    this.key = key;
    this.hash = hash;
  }

  Object lock() {
    return stripe;
  }

  /** Returns whether the key is free. Follow it by {@link #join} or {@link #forgetLine}. */
  boolean findLine() {
    Line found = stripe.findOrAdd(key, hash);
    if (found.halted) {
      throw refusal("is halted, as one of its tasks did not succeed. Resume the key to go on.");
    }
    boolean free = found.isEmpty();
    line = found;
    return free;
  }

  void forgetLine() {
    Line found = Objects.requireNonNull(line);
    line = null;
    stripe.forgetIfIdle(found);
  }

  /** Stands at the end of the line, and takes the key if that is free. It needs no heap. */
  void join() {
    Objects.requireNonNull(line).add(this);
    if (previous == null) {
      state = HOLDS;
    }
  }

  void open() {
    state = OPEN;
  }

  /** Returns whether it was open. */
  boolean close() {
    return state == OPEN && STATE.compareAndSet(this, OPEN, CLOSED);
  }

  /** For the turn that {@link #leave} returned. */
  void takeKey() {
    state = HOLDS;
  }

  /** Needs no lock. */
  boolean holdsKey() {
    return state >= HOLDS;
  }

  boolean hasPassedKey() {
    Turn heir = next;
    return course == null || (heir != null && heir.holdsKey());
  }

  /** For a holder that has ended. If this returns false, it must {@link #leave}. */
  boolean passWithoutLock() {
    Turn heir = next;
    int ended = state;
    if (heir == null
        || ended == MOST_PASSES_WITHOUT_LOCK
        || !STATE.compareAndSet(heir, OPEN, ended + 1)) {
      return false;
    }
    course = null;
    stripe.keys.tellWaiters(stripe);
    return true;
  }

  /** Leaves the line, if it is in it. Returns the task that is to take the key, or null. */
  @Nullable KeyedCourse leave() {
    Line left = line;
    if (left == null) {
      return null;
    }
    boolean held = holdsKey();
    Turn heir = held ? next : null;
    left.remove(this, held ? state : 0);
    line = null;
    state = CLOSED;
    stripe.forgetIfIdle(left);
    stripe.keys.tellWaiters(stripe);
    return heir == null ? null : heir.course;
  }

  /** Returns the first task in its line that is wanted, or null. */
  @Nullable KeyedCourse firstInLine(Predicate<Course> wanted) {
    return line == null || hasPassedKey() ? null : line.first(wanted);
  }

  /** Returns the last in its line, or null if nobody waits behind it. */
  @Nullable KeyedCourse lastBehind() {
    return line == null || next == null || hasPassedKey() ? null : line.last();
  }

  void halt() {
    (line == null || course == null ? stripe.findOrAdd(key, hash) : line).halted = true;
  }

  RejectedExecutionException outOfTurn() {
    return refusal("has earlier tasks, so its caller may not run it. Raise queueCapacity.");
  }

  String describeKey() {
    return "key " + Reporter.quote(String.valueOf(key));
  }

  private RejectedExecutionException refusal(String predicate) {
    return stripe.keys.reporter.refusal("its " + describeKey() + " " + predicate, null);
  }
}
