package dev.bobbin.internal.mailboxes;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Grouped tasks in the order added, linked through their own fields. It holds no lock.
 *
 * <p>A task has two pairs of links for these lists, and so can be in one of each kind. The links
 * that it inherits are for wherever it waits: a mailbox, a back-off or a {@link GroupQueue}.
 */
abstract class GroupedList {
  private @Nullable GroupedTask<?> oldest;
  private @Nullable GroupedTask<?> newest;

  /** A list that one group keeps: of its running tasks, or of waiting ones. */
  static final class OfGroup extends GroupedList {
    @Override
    @Nullable GroupedTask<?> older(GroupedTask<?> task) {
      return task.olderInGroup;
    }

    @Override
    @Nullable GroupedTask<?> newer(GroupedTask<?> task) {
      return task.newerInGroup;
    }

    @Override
    void setOlder(GroupedTask<?> task, @Nullable GroupedTask<?> older) {
      task.olderInGroup = older;
    }

    @Override
    void setNewer(GroupedTask<?> task, @Nullable GroupedTask<?> newer) {
      task.newerInGroup = newer;
    }
  }

  /** A list of ready tasks that spans all groups. */
  static final class OfPool extends GroupedList {
    @Override
    @Nullable GroupedTask<?> older(GroupedTask<?> task) {
      return task.olderInPool;
    }

    @Override
    @Nullable GroupedTask<?> newer(GroupedTask<?> task) {
      return task.newerInPool;
    }

    @Override
    void setOlder(GroupedTask<?> task, @Nullable GroupedTask<?> older) {
      task.olderInPool = older;
    }

    @Override
    void setNewer(GroupedTask<?> task, @Nullable GroupedTask<?> newer) {
      task.newerInPool = newer;
    }
  }

  abstract @Nullable GroupedTask<?> older(GroupedTask<?> task);

  abstract @Nullable GroupedTask<?> newer(GroupedTask<?> task);

  abstract void setOlder(GroupedTask<?> task, @Nullable GroupedTask<?> older);

  abstract void setNewer(GroupedTask<?> task, @Nullable GroupedTask<?> newer);

  final @Nullable GroupedTask<?> oldest() {
    return oldest;
  }

  final void add(GroupedTask<?> task) {
    setOlder(task, newest);
    if (newest == null) {
      oldest = task;
    } else {
      setNewer(/* task= */ newest, /* newer= */ task);
    }
    newest = task;
  }

  final void remove(GroupedTask<?> task) {
    GroupedTask<?> older = older(task);
    GroupedTask<?> newer = newer(task);
    setOlder(task, null);
    setNewer(task, null);
    if (newer != null) {
      setOlder(newer, older);
    } else {
      newest = older;
    }
    if (older != null) {
      setNewer(older, newer);
    } else {
      oldest = newer;
    }
  }

  final void listInto(List<? super GroupedTask<?>> sink) {
    for (GroupedTask<?> task = oldest; task != null; task = newer(task)) {
      sink.add(task);
    }
  }
}
