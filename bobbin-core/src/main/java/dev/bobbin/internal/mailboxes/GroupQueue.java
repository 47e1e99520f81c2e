package dev.bobbin.internal.mailboxes;

import static java.util.Objects.requireNonNull;

import dev.bobbin.internal.dispatch.NumberedTask;
import dev.bobbin.internal.dispatch.TaskHeap;
import dev.bobbin.internal.dispatch.TaskList;
import org.jspecify.annotations.Nullable;

/**
 * One group's tasks of one priority that are ready, oldest first. As in the ready queue, new tasks
 * are in a list, and those that have waited for a key or a retry are in a heap.
 *
 * <p>It also lists the waiting tasks that may be dropped, wherever they wait. It holds no lock.
 */
final class GroupQueue extends Rotation.Member {
  final Group group;
  final GroupedList droppable = new GroupedList.OfGroup();
  private final TaskList fresh = new TaskList();
  private final TaskHeap released = new TaskHeap();
  private int size;

  GroupQueue(Group group) {
    this.group = group;
  }

  int size() {
    return size;
  }

  void add(GroupedTask<?> task, boolean isNew) {
    task.isInHeap = !isNew;
    if (isNew) {
      fresh.add(task);
    } else {
      released.add(task);
    }
    size++;
  }

  void remove(GroupedTask<?> task) {
    if (task.isInHeap) {
      released.remove(task);
    } else {
      fresh.remove(task);
    }
    size--;
  }

  /** It must not be empty. */
  GroupedTask<?> oldest() {
    NumberedTask<?> listed = fresh.first();
    NumberedTask<?> inHeap = released.oldest();
    boolean fromHeap = listed == null || (inHeap != null && inHeap.number() < listed.number());
    return (GroupedTask<?>) requireNonNull(fromHeap ? inHeap : listed);
  }

  /** Passes over tasks that are still entering the pool, or already leaving. */
  @Nullable GroupedTask<?> oldestDroppable() {
    GroupedTask<?> task = droppable.oldest();
    while (task != null && !task.isQueued()) {
      task = droppable.newer(task);
    }
    return task;
  }
}
