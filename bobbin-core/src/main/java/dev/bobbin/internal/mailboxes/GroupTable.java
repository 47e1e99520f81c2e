package dev.bobbin.internal.mailboxes;

import static java.util.Objects.requireNonNull;

import dev.bobbin.internal.dispatch.NumberedTask;
import dev.bobbin.internal.dispatch.ReadyQueue;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The groups that have tasks, and whose turn it is. It keeps their limits and counts, and knows
 * nothing of the pool. It holds no lock, and only a task's first step here needs memory.
 *
 * <p>A task is <em>waiting</em> from {@link #join} until {@link #start}, and while it waits it may
 * be <em>ready</em>, which is to be in its group's queue. A queue is in the {@link Rotation} while
 * it has a task and its group is under the running limit.
 */
final class GroupTable {
  final int runningLimit;
  final int queuedLimit;
  private final MailboxTable groups = new MailboxTable();
  private final Rotation[] rotations = new Rotation[ReadyQueue.PRIORITIES];
  private final long[] readyAt = new long[ReadyQueue.PRIORITIES];
  private long heldBack;

  /** The ready tasks of all groups: for each priority, those that may be dropped and the others. */
  private final GroupedList[] allReady = new GroupedList[2 * ReadyQueue.PRIORITIES];

  GroupTable(int runningLimit, int queuedLimit) {
    this.runningLimit = runningLimit;
    this.queuedLimit = queuedLimit;
    Arrays.setAll(rotations, _ -> new Rotation());
    Arrays.setAll(allReady, _ -> new GroupedList.OfPool());
  }

  @Nullable Group find(GroupedTask<?> task) {
    return (Group) groups.find(requireNonNull(task.groupKey), task.groupHash);
  }

  /** If the group is new, a task or a submitter must join it, or {@link #forgetIfIdle} follow. */
  Group findOrAdd(GroupedTask<?> task) {
    Group group = find(task);
    if (group == null) {
      group = new Group(requireNonNull(task.groupKey), task.groupHash);
      group.queue(task.priority());
      groups.add(group);
    }
    // Now, so that no later step of the task needs memory.
    group.queue(task.priority());
    return group;
  }

  void forgetIfIdle(Group group) {
    groups.forgetIfIdle(group);
  }

  void forEach(Consumer<Group> action) {
    groups.forEach(group -> action.accept((Group) group));
  }

  Rotation rotation(int priority) {
    return rotations[priority];
  }

  GroupedList allReady(int priority, boolean droppable) {
    return allReady[2 * priority + (droppable ? 1 : 0)];
  }

  void listReady(List<NumberedTask<?>> sink) {
    for (GroupedList list : allReady) {
      list.listInto(sink);
    }
  }

  long readyAt(int priority) {
    return readyAt[priority];
  }

  /** Returns how many ready tasks the running limits hold back. */
  long heldBack() {
    return heldBack;
  }

  /** Returns how many more of the group's tasks may run. */
  int freePlaces(Group group) {
    return Math.max(0, runningLimit - group.running);
  }

  // The steps of a task

  void join(GroupedTask<?> task, Group group) {
    task.group = group;
    group.waiting++;
    if (task.mayBeDropped) {
      group.queue(task.priority()).droppable.add(task);
    }
  }

  void makeReady(GroupedTask<?> task, boolean isNew) {
    Group group = requireNonNull(task.group);
    group.queue(task.priority()).add(task, isNew);
    allReady(task.priority(), task.mayBeDropped).add(task);
    group.ready++;
    readyAt[task.priority()]++;
    update(group);
  }

  /** Takes a ready task out of its queue. It still waits. */
  void dequeue(GroupedTask<?> task) {
    Group group = requireNonNull(task.group);
    group.queue(task.priority()).remove(task);
    allReady(task.priority(), task.mayBeDropped).remove(task);
    group.ready--;
    readyAt[task.priority()]--;
    update(group);
  }

  /** Has a task that waits, and is in no queue, count as running. */
  void start(GroupedTask<?> task) {
    Group group = requireNonNull(task.group);
    stopWaiting(task, group);
    task.isRunning = true;
    group.runners.add(task);
    group.running++;
    group.started++;
    update(group);
  }

  /** Takes a task that is in no queue out of its group. {@link #forgetIfIdle} must follow. */
  void quit(GroupedTask<?> task) {
    Group group = requireNonNull(task.group);
    task.group = null;
    if (task.isRunning) {
      task.isRunning = false;
      group.runners.remove(task);
      group.running--;
      group.lulls += group.waiting == 0 ? 1 : 0;
      update(group);
    } else {
      stopWaiting(task, group);
    }
  }

  private static void stopWaiting(GroupedTask<?> task, Group group) {
    group.waiting--;
    if (task.mayBeDropped) {
      group.queue(task.priority()).droppable.remove(task);
    }
  }

  private void update(Group group) {
    int free = freePlaces(group);
    int held = Math.max(0, group.ready - free);
    heldBack += held - group.heldBack;
    group.heldBack = held;
    for (int priority = 0; priority < ReadyQueue.PRIORITIES; priority++) {
      GroupQueue queue = group.queues[priority];
      if (queue != null && queue.isInRotation() != (free > 0 && queue.size() > 0)) {
        if (queue.isInRotation()) {
          rotations[priority].remove(queue);
        } else {
          rotations[priority].add(queue);
        }
      }
    }
  }
}
