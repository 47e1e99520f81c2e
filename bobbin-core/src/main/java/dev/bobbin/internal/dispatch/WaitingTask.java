package dev.bobbin.internal.dispatch;

import static java.util.Objects.requireNonNull;

import dev.bobbin.internal.queue.Slot;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A task that was found waiting.
 *
 * @param number its place in the order of submission
 * @param own the task again, if it is a future of the pool's, which knows where it is
 * @param slot where it was found, if that was in a slot
 */
public record WaitingTask(
    Runnable task, int priority, long number, @Nullable PoolTask<?> own, @Nullable Slot slot) {
  public static WaitingTask of(NumberedTask<?> task) {
    return new WaitingTask(task, task.priority(), task.number(), task, null);
  }

  /** Sorts by the numbers that the tasks have now, and leaves out those that have left. */
  public static Deque<WaitingTask> oldestFirst(List<NumberedTask<?>> tasks) {
    return tasks.stream()
        .distinct()
        .map(WaitingTask::of)
        .filter(task -> task.number != NumberedTask.NONE)
        .sorted(Comparator.comparingLong(WaitingTask::number))
        .collect(Collectors.toCollection(ArrayDeque::new));
  }

  static WaitingTask in(Slot slot, int priority, OwnQueueDispatcher dispatcher) {
    PoolTask<?> future = dispatcher.asOwn(slot.task());
    PoolTask<?> own = future != null && future.location == slot.chunk() ? future : null;
    long number = own instanceof NumberedTask<?> task ? task.number() : slot.position();
    return new WaitingTask(slot.task(), priority, number, own, slot);
  }

  /** Takes it out of the pool. Unless this returns false, call {@link #finishRemoval}. */
  public boolean claim() {
    return own instanceof NumberedTask ? own.claim() : requireNonNull(slot).remove();
  }

  /** May run user code. */
  public void finishRemoval(OwnQueueDispatcher dispatcher) {
    if (own == null) {
      dispatcher.taskRemoved();
    } else {
      own.finishRemoval();
    }
  }

  boolean remove(OwnQueueDispatcher dispatcher) {
    boolean claimed = claim();
    if (claimed) {
      finishRemoval(dispatcher);
    }
    return claimed;
  }

  static @Nullable WaitingTask older(@Nullable WaitingTask one, @Nullable WaitingTask other) {
    return one == null || (other != null && other.number < one.number) ? other : one;
  }
}
