package dev.bobbin.internal.control;

import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The tasks of one key, in order. Its stripe's monitor guards it. At the front may stand a few that
 * have ended, and passed the key on without that lock: see {@link Turn}.
 */
final class Line {
  final Object key;
  final int hash;
  boolean halted;
  @Nullable Line nextInBucket;

  private @Nullable Turn first;
  private @Nullable Turn last;
  private int length;

  Line(Object key, int hash) {
    this.key = key;
    this.hash = hash;
  }

  boolean isFor(Object other, int otherHash) {
    return hash == otherHash && (key == other || other.equals(key));
  }

  boolean isEmpty() {
    return first == null;
  }

  void add(Turn turn) {
    turn.previous = last;
    if (last == null) {
      first = turn;
    } else {
      last.next = turn;
    }
    last = turn;
    length++;
  }

  /** Removes a turn, and this many ended ones from just before it. */
  void remove(Turn turn, int ended) {
    Turn before = ended > 0 ? null : turn.previous;
    Turn after = turn.next;
    if (before == null) {
      first = after;
    } else {
      before.next = after;
    }
    if (after == null) {
      last = before;
    } else {
      after.previous = before;
    }
    if (ended > 0 && turn.previous != null) {
      // Or the future of an ended task would keep this one.
      turn.previous.next = null;
    }
    length -= ended + 1;
    turn.previous = null;
    turn.next = null;
  }

  /** Counts the tasks that have not ended. */
  int count() {
    int count = length;
    for (Turn turn = first; turn != null && turn.holdsKey(); turn = turn.next) {
      KeyedCourse course = turn.course;
      count -= course == null || course.future().isDone() ? 1 : 0;
    }
    return count;
  }

  /** Returns the first task that is wanted, from the holder of the key on. */
  @Nullable KeyedCourse first(Predicate<Course> wanted) {
    for (Turn turn = first; turn != null; turn = turn.next) {
      KeyedCourse course = turn.course;
      if (course != null && !turn.hasPassedKey() && wanted.test(course)) {
        return course;
      }
    }
    return null;
  }

  @Nullable KeyedCourse last() {
    return last == null ? null : last.course;
  }

  void copyLastFirst(List<Course> sink) {
    for (Turn turn = last; turn != null; turn = turn.previous) {
      KeyedCourse course = turn.course;
      if (course != null) {
        sink.add(course);
      }
    }
  }
}
