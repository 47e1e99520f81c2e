package dev.bobbin.internal.dispatch;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Tasks by number, as a pairing heap. It is linked through their own fields, so no change to it can
 * fail for want of memory. It holds no lock.
 *
 * <p>A task's {@code next} is its right sibling. Its {@code previous} is its left sibling, or its
 * parent if it has none.
 */
@SuppressWarnings("ReferenceEquality")
public final class TaskHeap {
  private @Nullable NumberedTask<?> root;
  private int size;

  int size() {
    return size;
  }

  public @Nullable NumberedTask<?> oldest() {
    return root;
  }

  /** Takes constant time if the oldest of all is wanted. */
  public @Nullable NumberedTask<?> oldest(Predicate<Runnable> wanted) {
    if (root == null || wanted.test(root)) {
      return root;
    }
    List<NumberedTask<?>> all = new ArrayList<>();
    listInto(all);
    return all.stream()
        .filter(wanted)
        .min(Comparator.comparingLong(NumberedTask::number))
        .orElse(null);
  }

  public void add(NumberedTask<?> task) {
    root = meld(root, task);
    size++;
  }

  public void remove(NumberedTask<?> task) {
    NumberedTask<?> children = meldSiblings(task.child);
    task.child = null;
    if (task == root) {
      root = children;
    } else {
      detach(task);
      root = meld(root, children);
    }
    size--;
  }

  /** Adds every task, in no order. */
  public void listInto(List<NumberedTask<?>> sink) {
    int visited = sink.size();
    for (NumberedTask<?> first = root; ; first = sink.get(visited++).child) {
      for (NumberedTask<?> task = first; task != null; task = task.next) {
        sink.add(task);
      }
      if (visited == sink.size()) {
        return;
      }
    }
  }

  private static void detach(NumberedTask<?> task) {
    NumberedTask<?> before = requireNonNull(task.previous);
    if (before.child == task) {
      before.child = task.next;
    } else {
      before.next = task.next;
    }
    if (task.next != null) {
      task.next.previous = before;
    }
    task.previous = null;
    task.next = null;
  }

  /** Joins two trees, either of which may be missing. */
  private static @Nullable NumberedTask<?> meld(
      @Nullable NumberedTask<?> one, @Nullable NumberedTask<?> other) {
    if (one == null || other == null) {
      return one == null ? other : one;
    }
    NumberedTask<?> parent = one.number <= other.number ? one : other;
    NumberedTask<?> child = parent == one ? other : one;
    child.previous = parent;
    child.next = parent.child;
    if (parent.child != null) {
      parent.child.previous = child;
    }
    parent.child = child;
    return parent;
  }

  /** Joins siblings in pairs from the left, and then those pairs from the right. */
  private static @Nullable NumberedTask<?> meldSiblings(@Nullable NumberedTask<?> first) {
    NumberedTask<?> pairs = null;
    for (NumberedTask<?> left = first; left != null; ) {
      NumberedTask<?> right = unlink(left);
      NumberedTask<?> rest = right == null ? null : unlink(right);
      NumberedTask<?> pair = requireNonNull(meld(left, right));
      pair.next = pairs;
      pairs = pair;
      left = rest;
    }
    NumberedTask<?> all = null;
    while (pairs != null) {
      NumberedTask<?> pair = pairs;
      pairs = unlink(pair);
      all = meld(all, pair);
    }
    return all;
  }

  /** Clears a task's links to its siblings, and returns the right one. */
  private static @Nullable NumberedTask<?> unlink(NumberedTask<?> task) {
    NumberedTask<?> right = task.next;
    task.previous = null;
    task.next = null;
    return right;
  }
}
