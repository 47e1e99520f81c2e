package dev.bobbin.cluster;

import org.jspecify.annotations.Nullable;

/**
 * Runs the tasks of one type. It may see a task more than once.
 *
 * @param <A> the argument
 * @param <R> the result
 */
@FunctionalInterface
public interface TaskHandler<A extends @Nullable Object, R extends @Nullable Object> {
  /** Returns the task's result. Whatever it throws fails the task, which is not run again. */
  R run(A argument, Attempt attempt) throws Exception;

  /**
   * One run of a task.
   *
   * @param taskId the same in every attempt, so a key for making the task idempotent
   * @param number 1, plus the number of workers that were lost while they held the task
   */
  record Attempt(String taskId, int number) {}
}
