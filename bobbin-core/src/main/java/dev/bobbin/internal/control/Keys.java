package dev.bobbin.internal.control;

import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.support.Reporter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * For each key that has tasks, the line in which they stand. The first in a line holds the key.
 *
 * <p>Keys are spread over stripes, each a {@link LineTable} under its own monitor, so that a task
 * and its line change together.
 */
public final class Keys {
  final Reporter reporter;

  private final LineTable[] stripes = new LineTable[KeyHash.STRIPES];

  /** Threads in {@link #awaitFewerThan}. Not by stripe, as workers read it without a lock. */
  private final AtomicInteger waiters = new AtomicInteger();

  Keys(Reporter reporter) {
    this.reporter = reporter;
    Arrays.setAll(stripes, unused -> new LineTable(this));
  }

  Turn turnFor(Object key) {
    int hash = KeyHash.of(key);
    return new Turn(stripeOf(hash), key, hash);
  }

  /** Counts the key's tasks that have not ended. */
  public int count(Object key) {
    int hash = KeyHash.of(key);
    synchronized (stripeOf(hash)) {
      Line line = stripeOf(hash).find(key, hash);
      return line == null ? 0 : line.count();
    }
  }

  /** Returns false if the time ran out first. */
  public boolean awaitFewerThan(Object key, int tasks, long nanos) throws InterruptedException {
    Deadline deadline = Deadline.after(nanos);
    LineTable stripe = stripeOf(KeyHash.of(key));
    synchronized (stripe) {
      waiters.incrementAndGet();
      try {
        while (count(key) >= tasks) {
          long left = deadline.nanosLeft();
          if (left <= 0) {
            return false;
          }
          TimeUnit.NANOSECONDS.timedWait(stripe, left);
        }
        return true;
      } finally {
        waiters.decrementAndGet();
      }
    }
  }

  /** Cancels the key's tasks, and interrupts the one that runs. Returns how many there were. */
  public int cancel(Object key) {
    int hash = KeyHash.of(key);
    List<Course> lastFirst = new ArrayList<>();
    synchronized (stripeOf(hash)) {
      Line line = stripeOf(hash).find(key, hash);
      if (line != null) {
        line.copyLastFirst(lastFirst);
      }
    }
    // In the other order, each cancel would let the next task start.
    return (int) lastFirst.stream().filter(course -> course.future().cancel(true)).count();
  }

  public boolean isHalted(Object key) {
    int hash = KeyHash.of(key);
    synchronized (stripeOf(hash)) {
      Line line = stripeOf(hash).find(key, hash);
      return line != null && line.halted;
    }
  }

  public void resume(Object key) {
    int hash = KeyHash.of(key);
    LineTable stripe = stripeOf(hash);
    synchronized (stripe) {
      Line line = stripe.find(key, hash);
      if (line != null) {
        line.halted = false;
        stripe.forgetIfIdle(line);
      }
    }
  }

  /** Call this after a task has left a line of the stripe. */
  void tellWaiters(LineTable stripe) {
    if (waiters.get() > 0) {
      synchronized (stripe) {
        stripe.notifyAll();
      }
    }
  }

  private LineTable stripeOf(int hash) {
    return stripes[KeyHash.stripe(hash)];
  }
}
