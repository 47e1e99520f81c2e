package dev.bobbin.stress.models;

import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.bobbin.Priority;
import dev.bobbin.ThreadPool;
import java.util.List;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;

/** The bound, the wake-ups and the shutdown hold for the high and low priorities too. */
abstract class PriorityModel extends PoolModel {
  @Test
  void lastPlaceGoesToExactlyOneOfTwoLanes() {
    check(
        1,
        () -> {
          ThreadPool pool = builder().threads(1).queueCapacity(1).build();
          Executor urgently = executorAt(pool, Priority.HIGH);
          Job running = occupy(pool);
          Job high = new Job();
          Job normal = new Job();
          race(() -> high.offerTo(urgently), () -> normal.offerTo(pool));
          assertNotEquals(high.wasRefused(), normal.wasRefused(), "refusals");
          running.release();
          settle();
          assertAllRan(pool, high.wasRefused() ? normal : high);
        });
  }

  @Test
  void workerThatIsLyingDownGetsAHighTask() {
    check(1, () -> submitAsTheWorkerLiesDown(Priority.HIGH));
  }

  @Test
  void workerThatIsLyingDownGetsALowTask() {
    check(1, () -> submitAsTheWorkerLiesDown(Priority.LOW));
  }

  @Test
  void highTaskThatMeetsAShutdownIsRunOrRefused() {
    check(
        1,
        () -> {
          ThreadPool pool = asleep(builder().threads(1).build());
          Executor urgently = executorAt(pool, Priority.HIGH);
          Job job = new Job();
          race(() -> job.offerTo(urgently), pool::shutdown);
          job.assertOneFate(List.of());
          assertTerminated(pool);
        });
  }

  private static void submitAsTheWorkerLiesDown(Priority priority) {
    ThreadPool pool = builder().threads(1).build();
    Executor executor = executorAt(pool, priority);
    occupy(pool).release();
    Job job = new Job();
    race(() -> executor.execute(job));
    assertAllRan(pool, job);
  }

  /** Has the pool add its priorities now, which takes more steps than the race itself. */
  private static Executor executorAt(ThreadPool pool, Priority priority) {
    pool.tasksOf("any key");
    return task -> pool.task(task).priority(priority).submit();
  }
}
