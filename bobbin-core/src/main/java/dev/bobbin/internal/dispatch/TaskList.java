package dev.bobbin.internal.dispatch;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Tasks that must run one at a time: the holder, whose time has come, and those that wait behind it
 * in the order of their numbers. They are linked through their own fields. It holds no lock.
 */
public class TaskList {
  public @Nullable NumberedTask<?> holder;
  private @Nullable NumberedTask<?> first;
  private @Nullable NumberedTask<?> last;
  private int size;

  public final int size() {
    return size;
  }

  public final @Nullable NumberedTask<?> first() {
    return first;
  }

  /**
   * Appends a task if the pool has a place for it, and returns what {@link
   * OwnQueueDispatcher#reserve} does. It makes no call once it has the place, so a full stack
   * cannot lose that place.
   */
  final long admit(NumberedTask<?> task, Gate<?> gate, long bound) {
    long accepted = gate.dispatcher.reserve(bound);
    if (accepted >= 0) {
      task.number = accepted - 1;
      task.location = gate;
      task.previous = last;
      if (last == null) {
        first = task;
      } else {
        last.next = task;
      }
      last = task;
      size++;
    }
    return accepted;
  }

  public final void add(NumberedTask<?> task) {
    task.previous = last;
    if (last == null) {
      first = task;
    } else {
      last.next = task;
    }
    last = task;
    size++;
  }

  /** Makes the first waiting task the holder, and returns it. Null if there is none. */
  public final @Nullable NumberedTask<?> advance() {
    NumberedTask<?> next = first;
    if (next != null) {
      remove(next);
    }
    holder = next;
    return next;
  }

  /** Empties another list into the front of this one, which must have no holder. */
  public final void prepend(TaskList earlier) {
    if (earlier.last != null) {
      earlier.last.next = first;
      if (first == null) {
        last = earlier.last;
      } else {
        first.previous = earlier.last;
      }
      first = earlier.first;
    }
    holder = earlier.holder;
    size += earlier.size;
    earlier.holder = null;
    earlier.first = null;
    earlier.last = null;
    earlier.size = 0;
  }

  public final void remove(NumberedTask<?> task) {
    if (task.previous == null) {
      first = task.next;
    } else {
      task.previous.next = task.next;
    }
    if (task.next == null) {
      last = task.previous;
    } else {
      task.next.previous = task.previous;
    }
    task.previous = null;
    task.next = null;
    size--;
  }

  /**
   * Gives the action, in order, the tasks whose numbers are above this one, and looks at no others.
   * The action may remove the task that it is given.
   */
  public final void forEachAfter(long number, Consumer<NumberedTask<?>> action) {
    NumberedTask<?> task = null;
    for (NumberedTask<?> each = last; each != null && each.number > number; each = each.previous) {
      task = each;
    }
    while (task != null) {
      NumberedTask<?> next = task.next;
      action.accept(task);
      task = next;
    }
  }
}
