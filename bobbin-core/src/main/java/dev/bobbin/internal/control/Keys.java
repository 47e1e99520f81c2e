package dev.bobbin.internal.control;

import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.support.Reporter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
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

  private final Stripe[] stripes = new Stripe[STRIPES];
  private final Reporter reporter;

  Keys(Reporter reporter) {
    this.reporter = reporter;
    Arrays.setAll(stripes, unused -> new Stripe());
  }

  /** Counts the key's tasks that have not ended. */
  public int count(Object key) {
    Name name = new Name(key);
    synchronized (stripeOf(name)) {
      Line line = stripeOf(name).lines.get(name);
      return line == null || line.first == null
          ? 0
          : line.length - (line.first.course.future().isDone() ? 1 : 0);
    }
  }

  /** Returns false if the time ran out first. */
  public boolean awaitFewerThan(Object key, int tasks, long nanos) throws InterruptedException {
    Deadline deadline = Deadline.after(nanos);
    Stripe stripe = stripeOf(new Name(key));
    synchronized (stripe) {
      stripe.waiters++;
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
        stripe.waiters--;
      }
    }
  }

  /** Cancels the key's tasks, and interrupts the one that runs. Returns how many there were. */
  public int cancel(Object key) {
    Name name = new Name(key);
    List<Course> lastFirst = new ArrayList<>();
    synchronized (stripeOf(name)) {
      Line line = stripeOf(name).lines.get(name);
      for (Turn turn = line == null ? null : line.last; turn != null; turn = turn.previous) {
        lastFirst.add(turn.course);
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

  private Stripe stripeOf(Name name) {
    // The high bits of the product, as the maps use the low bits of the hash.
    return stripes[(name.hash * 0x9E3779B9) >>> Integer.numberOfLeadingZeros(STRIPES - 1)];
  }

  /** A key with its hash, so that a line can be forgotten even if its key has changed since. */
  private record Name(Object key, int hash) {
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

  private static final class Stripe {
    Map<Name, Line> lines = new HashMap<>();
    int mostLines;
    int waiters;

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
      if (line.first != null || line.halted) {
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

  private static final class Line {
    final Name name;
    @Nullable Turn first;
    @Nullable Turn last;
    int length;
    boolean halted;

    Line(Name name) {
      this.name = name;
    }
  }

  /** One task's place in its line. Every method needs the monitor of {@link #lock}. */
  final class Turn {
    private final Course course;
    private final Name name;
    private final Stripe stripe;
    private @Nullable Line line;
    private @Nullable Turn previous;
    private @Nullable Turn next;

    Turn(Course course, Object key) {
      this.course = course;
      this.name = new Name(key);
      this.stripe = stripeOf(name);
    }

    Object lock() {
      return stripe;
    }

    /** Stands at the end of the line, and returns whether that is also its front. */
    boolean join() {
      Line joined = stripe.lineOf(name);
      if (joined.halted) {
        throw refusal("is halted, as one of its tasks did not succeed. Resume the key to go on.");
      }
      line = joined;
      previous = joined.last;
      if (previous == null) {
        joined.first = this;
      } else {
        previous.next = this;
      }
      joined.last = this;
      joined.length++;
      return previous == null;
    }

    /**
     * Leaves the line, if it is in it. Returns the task that holds the key as a result, or null.
     */
    @Nullable Course leave() {
      Line left = line;
      if (left == null) {
        return null;
      }
      Course heir = previous == null && next != null ? next.course : null;
      if (previous == null) {
        left.first = next;
      } else {
        previous.next = next;
      }
      if (next == null) {
        left.last = previous;
      } else {
        next.previous = previous;
      }
      left.length--;
      line = null;
      previous = null;
      next = null;
      stripe.forgetIfIdle(left);
      if (stripe.waiters > 0) {
        stripe.notifyAll();
      }
      return heir;
    }

    /** Returns the first in its line, or null if it is in none. */
    @Nullable Course holder() {
      return line == null || line.first == null ? null : line.first.course;
    }

    /** Returns the last in its line, or null if nobody stands behind it. */
    @Nullable Course lastBehind() {
      return line == null || line.last == null || next == null ? null : line.last.course;
    }

    void halt() {
      (line == null ? stripe.lineOf(name) : line).halted = true;
    }

    RejectedExecutionException outOfTurn() {
      return refusal("has earlier tasks, so its caller may not run it. Raise queueCapacity.");
    }

    String describeKey() {
      return "key " + Reporter.quote(String.valueOf(name.key));
    }

    private RejectedExecutionException refusal(String predicate) {
      return reporter.refusal("its " + describeKey() + " " + predicate, null);
    }
  }
}
