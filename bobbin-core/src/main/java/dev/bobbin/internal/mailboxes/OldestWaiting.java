package dev.bobbin.internal.mailboxes;

import dev.bobbin.internal.dispatch.NumberedTask;
import dev.bobbin.internal.dispatch.WaitingTask;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the oldest task in any mailbox, from a sorted list that serves many searches. Tasks that
 * arrive later are younger than all in that list, so they are listed only when it is used up. That
 * spares submitters a structure that would span all keys.
 */
final class OldestWaiting {
  /** Weak, as it goes on holding tasks that have ended. */
  private WeakReference<@Nullable Deque<WaitingTask>> sorted = new WeakReference<>(null);

  /** Every waiting task with a lower number is in the list. */
  private long listedBefore;

  /** See {@link Mailboxes#oldest}. */
  synchronized @Nullable NumberedTask<?> find(
      long limit,
      long nextNumber,
      BiConsumer<Long, List<NumberedTask<?>>> listAfter,
      Predicate<NumberedTask<?>> qualifies) {
    Deque<WaitingTask> tasks = sorted.get();
    if (tasks != null) {
      while (!tasks.isEmpty() && !qualifies.test((NumberedTask<?>) tasks.element().task())) {
        tasks.remove();
      }
      if (!tasks.isEmpty() || limit <= listedBefore) {
        return first(tasks);
      }
    }
    List<NumberedTask<?>> all = new ArrayList<>();
    listAfter.accept(tasks == null ? NumberedTask.BEFORE_ALL : listedBefore - 1, all);
    all.removeIf(qualifies.negate());
    tasks = WaitingTask.oldestFirst(all);
    sorted = new WeakReference<>(tasks);
    listedBefore = nextNumber;
    return first(tasks);
  }

  private static @Nullable NumberedTask<?> first(Deque<WaitingTask> tasks) {
    return tasks.isEmpty() ? null : (NumberedTask<?>) tasks.element().task();
  }
}
