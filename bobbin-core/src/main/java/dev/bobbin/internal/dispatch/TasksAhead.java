package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.dispatch.GroupSource.Contention;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An estimate of the waiting tasks that would start before a new one.
 *
 * @param higher those of higher priorities
 * @param alike those of its own
 */
record TasksAhead(long higher, long alike) {
  private static final Contention NO_GROUPS = new Contention(0, 0, 0, 0, 0);

  /** The task is null if it has no group. */
  static TasksAhead of(
      OwnQueueDispatcher dispatcher, @Nullable NumberedTask<?> grouped, int priority) {
    ReadyQueue ready = dispatcher.readyQueue();
    TaskCount count = dispatcher.taskCount();
    GroupSource source = ready.groups();
    Contention groups = source == null ? NO_GROUPS : source.contentionFor(grouped, priority);
    long high = ready.sizeOf(ReadyQueue.HIGH);
    long low = ready.sizeOf(ReadyQueue.LOW);
    long normal = Math.max(0, count.runnable() - count.running() - groups.startable() - high - low);
    // Tasks behind keys keep their places, but hold others up only if such keys outnumber the
    // threads.
    if (ready.hasOptions() && ready.countReleased(ready.level(ReadyQueue.NORMAL)) > 1) {
      normal += Math.max(0, count.inGates() - (groups.ready() - groups.startable()));
    }
    long[] ungrouped = {high, normal, low};
    long higher =
        Arrays.stream(ungrouped, 0, priority).sum() + Math.min(groups.higher(), groups.startable());
    long own = grouped == null ? ungrouped[priority] : groups.own();
    // Each other group has a turn before the new task, and before each of its own group's tasks.
    long others = groups.groups() + Long.signum(ungrouped[priority]) - Long.signum(own);
    long inTurns = own + (own + 1) * Math.max(0, others);
    // That is too many if the other groups run out of tasks.
    return new TasksAhead(higher, Math.min(inTurns, ungrouped[priority] + groups.ready()));
  }
}
