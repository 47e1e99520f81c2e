package dev.bobbin.internal.mailboxes;

import static java.util.Objects.requireNonNull;

import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The groups of one priority that wait for a turn, in a ring. The tasks with no group have a place
 * in it for good. It holds no lock.
 *
 * <p>A group goes to the back only when the next turn is given, so one that arrives meanwhile gets
 * ahead of it. A quiet group then waits for a thread, and not for a busy group's next task too.
 */
@SuppressWarnings("ReferenceEquality")
final class Rotation {
  /** A place in the ring. */
  static class Member {
    private @Nullable Member next;
    private @Nullable Member previous;

    final boolean isInRotation() {
      return next != null;
    }
  }

  private final Member ungrouped = new Member();
  private Member front = ungrouped;
  private boolean frontHadItsTurn = true;
  private int groups;

  Rotation() {
    ungrouped.next = ungrouped;
    ungrouped.previous = ungrouped;
  }

  int groups() {
    return groups;
  }

  /** Whether {@link #nextTurn} would neither return a group nor change anything. */
  boolean isAtRest() {
    return groups == 0 && frontHadItsTurn;
  }

  /** Gives the next turn. Returns null if that is for the tasks with no group, or for nobody. */
  @Nullable Member nextTurn(IntPredicate ungroupedWait, int priority) {
    if (frontHadItsTurn) {
      front = requireNonNull(front.next);
    }
    if (front == ungrouped && groups > 0 && !ungroupedWait.test(priority)) {
      front = requireNonNull(front.next);
    }
    frontHadItsTurn = true;
    return front == ungrouped ? null : front;
  }

  void add(Member group) {
    Member back = requireNonNull(front.previous);
    group.previous = back;
    group.next = front;
    back.next = group;
    front.previous = group;
    groups++;
  }

  void remove(Member group) {
    Member next = requireNonNull(group.next);
    next.previous = group.previous;
    requireNonNull(group.previous).next = next;
    group.next = null;
    group.previous = null;
    groups--;
    if (front == group) {
      front = next;
      frontHadItsTurn = false;
    }
  }
}
