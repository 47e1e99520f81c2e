package dev.bobbin.stress.models;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.bobbin.Task;
import dev.bobbin.ThreadPool;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** A pause holds tasks back and strands none, and {@code awaitIdle} is neither early nor late. */
abstract class PauseModel extends PoolModel {
  @Test
  void taskSubmittedAfterAPauseWaitsForTheResume() {
    check(
        1,
        () -> {
          ThreadPool pool = builder().threads(1).build();
          occupy(pool).release();
          Job job = new Job();
          race(() -> {
            pool.pause();
            pool.execute(job);
          });
          assertEquals(0, job.runs(), "runs while paused");
          pool.resume();
          settle();
          assertAllRan(pool, job);
        });
  }

  @Test
  void taskThatArrivesAsThePoolResumesIsRun() {
    check(
        1,
        () -> {
          ThreadPool pool = asleep(builder().threads(1).build());
          pool.pause();
          Job job = new Job();
          race(() -> pool.execute(job), pool::resume);
          assertAllRan(pool, job);
        });
  }

  @Test
  void pauseThatMeetsAShutdownDoesNotBlockIt() {
    check(
        1,
        () -> {
          ThreadPool pool = builder().threads(1).build();
          Job running = occupy(pool);
          Job queued = new Job();
          pool.execute(queued);
          race(pool::pause, pool::shutdown);
          running.release();
          settle();
          assertTerminated(pool);
          assertEquals(1, queued.runs(), "runs");
        });
  }

  @Test
  void awaitIdleReturnsOnceTheLastCallbackHasRun() {
    check(
        1,
        () -> {
          ThreadPool pool = builder().threads(1).build();
          Job body = Job.blocking();
          Job callback = new Job();
          Task<?> task = pool.task(body).submit();
          task.onComplete((result, failure) -> callback.run());
          settle();
          body.release();
          AtomicBoolean returned = new AtomicBoolean();
          race(() -> {
            returned.set(pool.awaitIdle(Duration.ofDays(1)));
            assertEquals(1, callback.runs(), "calls of the callback");
          });
          assertTrue(returned.get(), "awaitIdle has returned");
          stop(pool);
        });
  }
}
