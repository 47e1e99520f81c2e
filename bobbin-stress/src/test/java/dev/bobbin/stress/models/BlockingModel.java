package dev.bobbin.stress.models;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.bobbin.Overflow;
import dev.bobbin.ThreadPool;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A blocked submitter learns of each place that comes free, and of shutdown. */
abstract class BlockingModel extends PoolModel {
  private static final Duration PATIENCE = Duration.ofSeconds(1);

  @Test
  void workerThatGoesIdleLetsTheSubmitterIn() {
    check(
        1,
        () -> {
          ThreadPool pool = blockingPool(0);
          occupy(pool).release();
          Job job = new Job();
          race(() -> pool.execute(job));
          assertAllRan(pool, job);
        });
  }

  @Test
  void workerThatGoesOnToABlockingTaskLetsTheSubmitterIn() {
    check(
        1,
        () -> {
          ThreadPool pool = blockingPool(1);
          Job running = occupy(pool);
          Job queued = occupy(pool);
          running.release();
          assertSubmitterGetsIn(pool, queued);
        });
  }

  @Test
  void removalLetsTheSubmitterIn() {
    check(
        1,
        () -> {
          ThreadPool pool = blockingPool(1);
          Job running = occupy(pool);
          Job queued = occupy(pool);
          start(() -> pool.remove(queued));
          assertSubmitterGetsIn(pool, running);
        });
  }

  @Test
  void moreCapacityLetsTheSubmitterIn() {
    check(
        1,
        () -> {
          ThreadPool pool = blockingPool(0);
          Job running = occupy(pool);
          start(() -> pool.setQueueCapacity(1));
          assertSubmitterGetsIn(pool, running);
        });
  }

  @Test
  void submitterThatGivesUpPassesItsTurnOn() {
    checkLarge(() -> {
      ThreadPool pool = blockingPool(0);
      Job running = occupy(pool);
      Job hasty = new Job();
      Job patient = new Job();
      start(() -> hasty.offerTo(task -> Overflow.block(PATIENCE).rejectedExecution(task, pool)));
      start(() -> pool.execute(patient));
      settle();
      elapse(PATIENCE);
      running.release();
      race();
      hasty.assertOneFate(List.of());
      assertAllRan(pool, patient);
    });
  }

  @Test
  void shutdownRefusesTheSubmitter() {
    check(
        1,
        () -> {
          ThreadPool pool = blockingPool(0);
          Job running = occupy(pool);
          Job job = new Job();
          race(() -> job.offerTo(pool), pool::shutdown);
          assertTrue(job.wasRefused(), "refused");
          assertAllRan(pool, running);
        });
  }

  private ThreadPool blockingPool(int capacity) {
    return builder().threads(1).queueCapacity(capacity).whenFull(Overflow.block()).build();
  }

  private void assertSubmitterGetsIn(ThreadPool pool, Job running) {
    race(() -> pool.execute(new Job()));
    assertEquals(1, pool.getQueue().size(), "tasks queued");
    assertAllRan(pool, running);
  }
}
