package dev.bobbin.stress.models;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.bobbin.Overflow;
import dev.bobbin.ThreadPool;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** A pool holds as many tasks as its threads and its capacity, and not one more or fewer. */
abstract class AdmissionModel extends PoolModel {
  @Test
  void lastPlaceGoesToExactlyOneOfTwoSubmitters() {
    check(
        1,
        () -> {
          ThreadPool pool = oneThreadAnd(1);
          Job running = occupy(pool);
          Job first = new Job();
          Job second = new Job();
          race(() -> first.offerTo(pool), () -> second.offerTo(pool));
          assertNotEquals(first.wasRefused(), second.wasRefused(), "refusals");
          finish(pool, running, first, second);
        });
  }

  @Test
  void taskOwedToAStartingThreadUsesNoCapacity() {
    check(
        1,
        () -> {
          ThreadPool pool = oneThreadAnd(1);
          Job first = Job.blocking();
          Job second = Job.blocking();
          race(() -> pool.execute(first), () -> pool.execute(second));
          assertEquals(0, fill(pool), "free places");
          finish(pool, first, second);
        });
  }

  @Test
  void submittersThatRaceForFreedPlacesAreBothAccepted() {
    check(
        1,
        () -> {
          ThreadPool pool = oneThreadAnd(2);
          occupy(pool).release();
          Job running = occupy(pool);
          Job first = new Job();
          Job second = new Job();
          race(() -> pool.execute(first), () -> pool.execute(second));
          assertEquals(0, fill(pool), "free places");
          finish(pool, running, first, second);
        });
  }

  @Test
  void completionFreesExactlyOnePlace() {
    check(
        1,
        () -> {
          ThreadPool pool = oneThreadAnd(1);
          Job running = occupy(pool);
          Job queued = occupy(pool);
          running.release();
          Job first = new Job();
          Job second = new Job();
          race(() -> first.offerTo(pool), () -> second.offerTo(pool));
          assertEquals(1, accepted(first) + accepted(second) + fill(pool), "places freed");
          finish(pool, queued, first, second);
        });
  }

  @Test
  void removalThatRacesWithAWorkerFreesAPlaceOnlyIfItWins() {
    check(
        1,
        () -> {
          ThreadPool pool = oneThreadAnd(1);
          Job running = occupy(pool);
          Job queued = occupy(pool);
          running.release();
          Job late = Job.blocking();
          AtomicBoolean removed = new AtomicBoolean();
          race(() -> removed.set(pool.remove(queued)), () -> late.offerTo(pool));
          assertEquals(removed.get() ? 0 : 1, queued.runs(), "runs");
          assertEquals(removed.get() ? 2 : 1, accepted(late) + fill(pool), "places freed");
          queued.release();
          finish(pool, late);
        });
  }

  /** A submit that overlaps the change may be judged by either capacity. Later ones may not. */
  @Test
  void shrinkDropsNothingAndBindsEveryLaterSubmit() {
    check(
        1,
        () -> {
          ThreadPool pool = oneThreadAnd(2);
          Job running = occupy(pool);
          Job queued = occupy(pool);
          Job overlapping = new Job();
          race(() -> pool.setQueueCapacity(1), () -> overlapping.offerTo(pool));
          assertEquals(0, fill(pool), "free places");
          finish(pool, running, queued, overlapping);
        });
  }

  @Test
  void capacityAndThreadsThatGrowAtOnceBothCount() {
    check(
        1,
        () -> {
          ThreadPool pool = oneThreadAnd(0);
          Job running = occupy(pool);
          race(() -> pool.setQueueCapacity(1), () -> pool.resize(2, 2));
          assertEquals(2, fill(pool), "free places");
          finish(pool, running);
        });
  }

  @Test
  void submittersThatRaceToEvictDropOneTaskEach() {
    check(
        1,
        () -> {
          ThreadPool pool = oneThreadAnd(1);
          pool.setRejectedExecutionHandler(Overflow.discardOldest());
          Job running = occupy(pool);
          Future<?> oldest = pool.submit(new Job());
          Job first = new Job();
          Job second = new Job();
          race(() -> pool.execute(first), () -> pool.execute(second));
          finish(pool, running);
          assertTrue(oldest.isCancelled(), "oldest dropped");
          assertEquals(1, first.runs() + second.runs(), "survivors");
        });
  }

  private ThreadPool oneThreadAnd(int capacity) {
    return builder().threads(1).queueCapacity(capacity).build();
  }

  private static int accepted(Job job) {
    return job.wasRefused() ? 0 : 1;
  }

  /** Returns how many more tasks the pool takes. No worker moves meanwhile. */
  private static int fill(ThreadPool pool) {
    int taken = 0;
    while (pool.getQueue().offer(new Job())) {
      taken++;
    }
    return taken;
  }

  private void finish(ThreadPool pool, Job... jobs) {
    for (Job job : jobs) {
      job.release();
    }
    stop(pool);
    for (Job job : jobs) {
      job.assertOneFate(List.of());
    }
  }
}
