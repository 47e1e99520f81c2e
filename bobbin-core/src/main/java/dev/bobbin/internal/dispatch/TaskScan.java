package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.dispatch.ReadyQueue.Level;
import dev.bobbin.internal.queue.Slot;
import dev.bobbin.internal.queue.Traversal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One thread's pass over {@link WaitingTasks}: a priority at a time, and oldest first in each. */
final class TaskScan {
  private final OwnQueueDispatcher dispatcher;
  private final Deque<Part> parts = new ArrayDeque<>();

  /** The tasks of one priority: those in its slots, and the others. */
  private record Part(int priority, Traversal slots, long skipped, Deque<WaitingTask> others) {}

  private @Nullable WaitingTask inSlot;

  TaskScan(OwnQueueDispatcher dispatcher) {
    this.dispatcher = dispatcher;
  }

  void add(Level level, long slotsToSkip, List<NumberedTask<?>> others) {
    parts.add(
        new Part(
            level.priority, level.queue.traverse(), slotsToSkip, WaitingTask.oldestFirst(others)));
  }

  /** Returns the next task, or null at the end. */
  @Nullable WaitingTask next() {
    for (Part part; (part = parts.peek()) != null; parts.remove()) {
      if (inSlot == null) {
        Slot slot = part.slots.next(part.skipped);
        inSlot = slot == null ? null : WaitingTask.in(slot, part.priority, dispatcher);
      }
      WaitingTask queued = inSlot;
      WaitingTask other = part.others.peek();
      if (other != null && (queued == null || other.number() < queued.number())) {
        return part.others.remove();
      }
      if (queued != null) {
        inSlot = null;
        return queued;
      }
    }
    return null;
  }

  /** Returns the next task that is wanted, or null at the end. */
  @Nullable WaitingTask find(Predicate<Runnable> wanted) {
    WaitingTask found;
    do {
      found = next();
    } while (found != null && !wanted.test(found.task()));
    return found;
  }

  /** Removes and returns the next task that is wanted, or null at the end. */
  @Nullable Runnable removeNext(Predicate<Runnable> wanted) {
    WaitingTask found;
    do {
      found = find(wanted);
    } while (found != null && !found.remove(dispatcher));
    return found == null ? null : found.task();
  }
}
