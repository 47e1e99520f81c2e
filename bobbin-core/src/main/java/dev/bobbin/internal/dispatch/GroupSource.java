package dev.bobbin.internal.dispatch;

import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The gate of groups, as this package sees it. Workers take a group's tasks straight from there.
 */
public interface GroupSource {
  /**
   * Takes a task of the group whose turn it is, for the calling worker.
   *
   * @param ungroupedWait says whether a task of a priority is ready that has no group. Those take
   *     their turn as one group
   * @return null if it is their turn, or no task of this priority may start
   */
  @Nullable NumberedTask<?> poll(int priority, IntPredicate ungroupedWait);

  /** Whether a group that is under its running limit has a task of this priority. */
  boolean hasReady(int priority);

  /** Returns how many tasks {@link #poll} has ever returned. */
  long taken();

  /** Returns what a new task would find ahead of it. The task is null if it has no group. */
  Contention contentionFor(@Nullable NumberedTask<?> task, int priority);

  /**
   * The grouped tasks that a new task competes with.
   *
   * @param higher the tasks of higher priorities, in all groups
   * @param startable the tasks of any priority that no running limit holds back
   * @param ready the same, with those that are held back
   * @param groups the groups that wait for a turn at its priority
   * @param own the tasks of its own group and priority
   */
  record Contention(long higher, long startable, long ready, long groups, long own) {}

  /**
   * Returns how long a new task would wait, judged by its own group's rate of starts.
   *
   * @param threadsAreBusy whether it would wait even if its group were under its running limit
   */
  long expectedWait(NumberedTask<?> task, long now, long limitNanos, boolean threadsAreBusy);

  /** Has the caller wait behind the other blocked submitters of the task's group. */
  boolean block(NumberedTask<?> task, WaitQueue.Use use) throws InterruptedException;

  /** Returns the oldest droppable task of the lowest priority that waits in this task's group. */
  @Nullable NumberedTask<?> oldestBeside(NumberedTask<?> task);

  /** Says that the task's group is full. */
  String describeFull(NumberedTask<?> task);

  /** Returns how many tasks wait only because their group is at its running limit. */
  long heldBack();

  /** Names the groups that have the most waiting tasks, or returns "". */
  String describeLargest();
}
