package dev.bobbin.stress.models;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.bobbin.Retry;
import dev.bobbin.Task;
import dev.bobbin.ThreadPool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A task that is retried is never lost between two attempts, and no timeout is forgotten. */
abstract class AttemptModel extends PoolModel {
  private static final Duration SOON = Duration.ofMillis(100);

  @Test
  void retryThatMeetsShutdownStillRuns() {
    check(
        1,
        () -> {
          ThreadPool pool = quiet();
          Job job = Job.blocking();
          Task<?> task = failingOnce(pool, job);
          race(pool::shutdown);
          assertEquals(2, job.runs(), "attempts");
          assertTrue(task.isDone(), "done");
          assertTerminated(pool);
        });
  }

  @Test
  void retryThatMeetsShutdownNowEndsOrIsHandedBack() {
    check(
        1,
        () -> {
          ThreadPool pool = quiet();
          Task<?> task = failingOnce(pool, Job.blocking());
          List<Runnable> handedBack = new ArrayList<>();
          race(() -> handedBack.addAll(pool.shutdownNow()));
          assertEquals(task.isDone() ? 0 : 1, handedBack.size(), "handed back");
          assertTerminated(pool);
        });
  }

  @Test
  void retryThatIsCancelledLeavesNothingBehind() {
    check(
        1,
        () -> {
          ThreadPool pool = quiet();
          Task<?> task = failingOnce(pool, Job.blocking());
          race(() -> task.cancel(false));
          assertEquals(pool.getCompletedTaskCount(), pool.getTaskCount(), "tasks");
          stop(pool);
        });
  }

  @Test
  void timeoutThatJoinsABatchAsItComesDueStillStrikes() {
    checkLarge(() -> {
      ThreadPool pool = quiet();
      Job blocker = occupy(pool);
      pool.task(new Job()).timeout(SOON).submit().cancel(false);
      settle();
      elapse(SOON);
      List<Task<?>> late = new ArrayList<>();
      race(() -> late.add(pool.task(new Job()).timeout(SOON).submit()));
      elapse(SOON.multipliedBy(2));
      settle();
      assertEquals(Task.Status.FAILED, late.get(0).status(), "status");
      assertAllRan(pool, blocker);
    });
  }

  /** With a handler, a failure starts no thread to watch for its future's collection. */
  private static ThreadPool quiet() {
    return builder().threads(1).onFailure(failure -> {}).build();
  }

  /** Returns a task whose first attempt is about to fail. */
  private static Task<?> failingOnce(ThreadPool pool, Job job) {
    Runnable body =
        () -> {
          job.run();
          if (job.runs() == 1) {
            throw new IllegalStateException();
          }
        };
    Retry atOnce = Retry.attempts(2).backOff(Duration.ZERO, Duration.ZERO);
    Task<?> task = pool.task(body).retry(atOnce).submit();
    settle();
    job.release();
    return task;
  }
}
