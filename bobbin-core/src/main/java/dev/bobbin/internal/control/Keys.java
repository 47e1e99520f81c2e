package dev.bobbin.internal.control;

import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.support.Reporter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * For each key that has tasks, the line in which they stand. The first in a line holds the key.
 *
 * <p>Keys are spread over stripes. A stripe's monitor guards its lines and the {@link Course} of
 * every task in them, so that a task and its line change together.
 */
public final class Keys {
  /** Keeps a submitter and a few workers from meeting on one monitor ({@code keys}). */
  private static final int STRIPES = 64;

  /** A map never shrinks, so one that was larger than this is replaced once it is mostly empty. */
  private static final int SMALL_MAP = 16;

  final Reporter reporter;

  private final Stripe[] stripes = new Stripe[STRIPES];

  /** Threads in {@link #awaitFewerThan}. Not by stripe, as workers read it without a lock. */
  private final AtomicInteger waiters = new AtomicInteger();

  Keys(Reporter reporter) {
    this.reporter = reporter;
    Arrays.setAll(stripes, unused -> new Stripe());
  }

  /** Counts the key's tasks that have not ended. */
  public int count(Object key) {
    Name name = new Name(key);
    synchronized (stripeOf(name)) {
      Line line = stripeOf(name).lines.get(name);
      return line == null ? 0 : line.count();
    }
  }

  /** Returns false if the time ran out first. */
  public boolean awaitFewerThan(Object key, int tasks, long nanos) throws InterruptedException {
    Deadline deadline = Deadline.after(nanos);
    Stripe stripe = stripeOf(new Name(key));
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
    Name name = new Name(key);
    List<Course> lastFirst = new ArrayList<>();
    synchronized (stripeOf(name)) {
      Line line = stripeOf(name).lines.get(name);
      if (line != null) {
        line.copyLastFirst(lastFirst);
      }
    }
    // In the other order, each cancel would let the next task start.
    return (int) lastFirst.stream().filter(course -> course.future().cancel(true)).count();
  }

  public boolean isHalted(Object key) {
    Name name = new Name(key);
    synchronized (stripeOf(name)) {
      Line line = stripeOf(name).lines.get(name);
      return line != null && line.halted;
    }
  }

  public void resume(Object key) {
    Name name = new Name(key);
    Stripe stripe = stripeOf(name);
    synchronized (stripe) {
      Line line = stripe.lines.get(name);
      if (line != null) {
        line.halted = false;
        stripe.forgetIfIdle(line);
      }
    }
  }

  /** Call this after a task has left a line of the stripe. */
  void tellWaiters(Stripe stripe) {
    if (waiters.get() > 0) {
      synchronized (stripe) {
        stripe.notifyAll();
      }
    }
  }

  Stripe stripeOf(Name name) {
    // The high bits of the product, as the maps use the low bits of the hash.
    return stripes[(name.hash * 0x9E3779B9) >>> Integer.numberOfLeadingZeros(STRIPES - 1)];
  }

  /** A key with its hash, so that a line can be forgotten even if its key has changed since. */
  record Name(Object key, int hash) {
    Name(Object key) {
      this(key, key.hashCode());
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Name name && key.equals(name.key);
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }

  static final class Stripe {
    Map<Name, Line> lines = new HashMap<>();
    int mostLines;

    Line lineOf(Name name) {
      Line line = lines.get(name);
      if (line == null) {
        line = new Line(name);
        lines.put(name, line);
        mostLines = Math.max(mostLines, lines.size());
      }
      return line;
    }

    void forgetIfIdle(Line line) {
      if (!line.isEmpty() || line.halted) {
        return;
      }
      lines.remove(line.name);
      if (mostLines > SMALL_MAP && lines.size() < mostLines / 8) {
        try {
          lines = new HashMap<>(lines);
          mostLines = lines.size();
        } catch (OutOfMemoryError heapFull) {
          // The large map still works, and the caller has a key to pass on.
        }
      }
    }
  }
}
