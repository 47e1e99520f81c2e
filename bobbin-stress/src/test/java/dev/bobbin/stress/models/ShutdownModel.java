package dev.bobbin.stress.models;

import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.bobbin.Priority;
import dev.bobbin.ThreadPool;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;

/** A task that meets a shutdown is run, refused or handed back, and the pool then terminates. */
abstract class ShutdownModel extends PoolModel {
  @Test
  void shutdownWithTwoSleepers() {
    checkLarge(() -> submitAgainstShutdown(asleep(builder().threads(2).build())));
  }

  @Test
  void shutdownWithAWorkerThatIsLyingDown() {
    check(
        1,
        () -> {
          ThreadPool pool = builder().threads(1).build();
          occupy(pool).release();
          race(pool::shutdown);
          assertTerminated(pool);
        });
  }

  @Test
  void shutdownBeforeTheFirstThread() {
    check(1, () -> submitAgainstShutdown(builder().threads(1).build()));
  }

  @Test
  void shutdownOnAUsersQueue() {
    check(1, () -> submitAgainstShutdown(asleep(onUsersQueue(1, 1))));
  }

  @Test
  void shutdownNowWithASleeper() {
    check(1, () -> submitAgainstShutdownNow(asleep(builder().threads(1).build())));
  }

  @Test
  void shutdownNowBeforeTheFirstThread() {
    check(1, () -> submitAgainstShutdownNow(builder().threads(1).build()));
  }

  @Test
  void shutdownNowOnAUsersQueue() {
    check(1, () -> submitAgainstShutdownNow(asleep(onUsersQueue(1, 1))));
  }

  @Test
  void shutdownNowThatLosesATaskToARivalHandsBackTheRest() {
    check(
        1,
        () -> {
          ThreadPool pool = builder().threads(1).build();
          occupy(pool);
          Job contested = new Job();
          Job behind = new Job();
          pool.execute(contested);
          pool.execute(behind);
          List<Runnable> handedBack = new ArrayList<>();
          race(() -> pool.remove(contested), () -> handedBack.addAll(pool.shutdownNow()));
          behind.assertOneFate(handedBack);
          assertTerminated(pool);
        });
  }

  @Test
  void shutdownAsTheSideLanesOpen() {
    check(
        1,
        () -> {
          ThreadPool pool = asleep(builder().threads(1).build());
          Job job = new Job();
          Executor urgently = task -> pool.task(task).priority(Priority.HIGH).submit();
          race(() -> job.offerTo(urgently), pool::shutdown);
          job.assertOneFate(List.of());
          assertTerminated(pool);
        });
  }

  private void submitAgainstShutdown(ThreadPool pool) {
    Job job = new Job();
    race(() -> job.offerTo(pool), pool::shutdown);
    job.assertOneFate(List.of());
    assertFalse(job.wasInterrupted(), "interrupted");
    assertTerminated(pool);
  }

  /** The job blocks, so the pool terminates only if the interrupt reaches it. */
  private void submitAgainstShutdownNow(ThreadPool pool) {
    Job job = Job.blocking();
    List<Runnable> handedBack = new ArrayList<>();
    race(() -> job.offerTo(pool), () -> handedBack.addAll(pool.shutdownNow()));
    job.assertOneFate(handedBack);
    assertTerminated(pool);
  }
}
