package dev.bobbin.stress.models;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.bobbin.ThreadPool;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** No task waits beside an idle thread, or for a thread that has just retired. */
abstract class WakeUpModel extends PoolModel {
  private static final Duration KEEP_ALIVE = Duration.ofSeconds(1);

  @Test
  void workerThatIsLyingDownGetsTheTask() {
    check(1, () -> submitAsTheWorkerRunsOutOfTasks(builder().threads(1).build()));
  }

  @Test
  void workerThatIsRetiringStaysOrIsReplaced() {
    check(
        1,
        () -> {
          ThreadPool pool = builder().threads(0, 1).build();
          pool.setKeepAliveTime(0, TimeUnit.SECONDS);
          submitAsTheWorkerRunsOutOfTasks(pool);
        });
  }

  @Test
  void workerThatIsRetiringFromAUsersQueueStaysOrIsReplaced() {
    check(1, () -> submitAsTheWorkerRunsOutOfTasks(onUsersQueue(0, 1)));
  }

  @Test
  void taskThatArrivesAsTheKeepAliveEndsIsRun() {
    check(
        1,
        () -> {
          ThreadPool pool = builder().threads(0, 1).keepAlive(KEEP_ALIVE).build();
          occupy(pool).release();
          settle();
          elapse(KEEP_ALIVE);
          Job job = new Job();
          race(() -> pool.execute(job));
          assertAllRan(pool, job);
        });
  }

  @Test
  void twoBlockingTasksWakeTwoSleepers() {
    check(
        1,
        () -> {
          ThreadPool pool = asleep(builder().threads(2).build());
          Job first = Job.blocking();
          Job second = Job.blocking();
          race(() -> pool.execute(first), () -> pool.execute(second));
          assertAllRan(pool, first, second);
        });
  }

  @Test
  void twoBlockingTasksStartTwoThreads() {
    check(1, () -> submitTwoBlockingTasks(builder().threads(2).build()));
  }

  @Test
  void twoBlockingTasksReachASearcherAndASleeper() {
    check(
        1,
        () -> {
          ThreadPool pool = asleep(builder().threads(2).build());
          occupy(pool).release();
          submitTwoBlockingTasks(pool);
        });
  }

  @Test
  void workerThatLeavesAfterAShrinkPassesItsWakeOn() {
    checkLarge(() -> {
      ThreadPool pool = asleep(builder().threads(2).build());
      Job job = new Job();
      race(() -> pool.resize(1, 1), () -> pool.execute(job));
      assertEquals(1, pool.getPoolSize(), "threads");
      assertAllRan(pool, job);
    });
  }

  @Test
  void taskThatArrivesAsThePoolGrowsGetsTheNewThread() {
    check(
        1,
        () -> {
          ThreadPool pool = builder().threads(1).build();
          Job first = occupy(pool);
          Job second = new Job();
          race(() -> pool.resize(2, 2), () -> pool.execute(second));
          assertAllRan(pool, first, second);
        });
  }

  private void submitAsTheWorkerRunsOutOfTasks(ThreadPool pool) {
    occupy(pool).release();
    Job job = new Job();
    race(() -> pool.execute(job));
    assertAllRan(pool, job);
  }

  private void submitTwoBlockingTasks(ThreadPool pool) {
    Job first = Job.blocking();
    Job second = Job.blocking();
    race(() -> {
      pool.execute(first);
      pool.execute(second);
    });
    assertAllRan(pool, first, second);
  }
}
