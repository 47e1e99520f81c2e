package dev.bobbin.internal.dispatch;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tasks in the order added, linked through their own fields. It holds no lock. */
public class TaskList {
  private @Nullable NumberedTask<?> first;
  private @Nullable NumberedTask<?> last;
  private int size;

  public final int size() {
    return size;
  }

  public final @Nullable NumberedTask<?> first() {
    return first;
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

  /** The action may remove the task that it is given. */
  public final void forEach(Consumer<NumberedTask<?>> action) {
    for (NumberedTask<?> task = first; task != null; ) {
      NumberedTask<?> next = task.next;
      action.accept(task);
      task = next;
    }
  }
}
