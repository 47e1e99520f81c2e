package dev.bobbin.stress.models;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.bobbin.Overflow;
import dev.bobbin.ThreadPool;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The bound of a work-stealing pool is exact, though its workers take places in advance. */
abstract class CreditModel extends PoolModel {
  /** With this much room, a worker's first child takes one more place than it needs. */
  private static final int CAPACITY = 4;

  @Test
  void placeHeldInAdvanceGoesToItsHolderOrToAnOutsider() {
    check(
        1,
        () -> {
          ThreadPool pool = withThreads(1);
          Parent holder = holdingTheLastPlace(pool, Parent.in(pool));
          Job child = new Job();
          Job outsider = new Job();
          holder.submit(child);
          race(() -> outsider.offerTo(pool));
          assertNotEquals(child.wasRefused(), outsider.wasRefused(), "refusals");
          finishFull(pool, holder);
          child.assertOneFate(List.of());
          outsider.assertOneFate(List.of());
        });
  }

  /** With one place only, the slot that the recall reserves would itself use up the old credit. */
  @Test
  void twoPlacesHeldInAdvanceAreEachTakenOnce() {
    check(
        1,
        () -> {
          ThreadPool pool = withThreads(1);
          pool.setQueueCapacity(CAPACITY + 2);
          Parent holder = Parent.in(pool);
          holder.submit(new Job());
          settle();
          enqueue(pool, CAPACITY - 1);
          holder.submit(new Job());
          race(() -> {
            new Job().offerTo(pool);
            new Job().offerTo(pool);
          });
          assertEquals(CAPACITY + 2, pool.getQueue().size(), "tasks that wait");
          holder.release();
          stop(pool);
        });
  }

  @Test
  void lastFreePlaceGoesToAWorkerOrToAnOutsider() {
    checkLarge(() -> {
      ThreadPool pool = withThreads(1);
      Parent parent = Parent.in(pool);
      enqueue(pool, CAPACITY - 1);
      Job child = new Job();
      Job outsider = new Job();
      parent.submit(child);
      race(() -> outsider.offerTo(pool));
      assertNotEquals(child.wasRefused(), outsider.wasRefused(), "refusals");
      finishFull(pool, parent);
    });
  }

  @Test
  void placeHeldInAdvanceGoesToExactlyOneOfTwoWorkers() {
    checkLarge(() -> {
      ThreadPool pool = withThreads(2);
      Parent rival = Parent.in(pool);
      Parent holder = holdingTheLastPlace(pool, Parent.in(pool));
      Job first = new Job();
      Job second = new Job();
      holder.submit(first);
      rival.submit(second);
      race();
      assertNotEquals(first.wasRefused(), second.wasRefused(), "refusals");
      finishFull(pool, holder, rival);
    });
  }

  @Test
  void blockedSubmitterGetsThePlaceOfAChildThatEnds() {
    checkLarge(() -> {
      ThreadPool pool = withThreads(1);
      Parent holder = holdingTheLastPlace(pool, Parent.in(pool));
      pool.setRejectedExecutionHandler(Overflow.block());
      holder.submit(Job.blocking());
      settle();
      Job blocked = new Job();
      holder.release();
      race(() -> pool.execute(blocked));
      assertTrue(pool.getQueue().contains(blocked), "the submitter got in");
      pool.shutdownNow();
      settle();
      assertTerminated(pool);
    });
  }

  @Test
  void workerIsNotRefusedWhileAPlaceStaysFree() {
    check(
        1,
        () -> {
          ThreadPool pool = withThreads(2);
          Parent parent = Parent.in(pool);
          Parent holder = holdingTheLastPlace(pool, Parent.in(pool));
          Job child = new Job();
          parent.submit(child);
          race(() -> pool.execute(pool.getQueue().remove()));
          assertFalse(child.wasRefused(), "refused");
          finishFull(pool, holder, parent);
        });
  }

  @Test
  void evictionCountsThePlacesHeldInAdvance() {
    check(
        0,
        () -> {
          ThreadPool pool = withThreads(1);
          Parent parent = Parent.in(pool);
          enqueue(pool, CAPACITY);
          // The pool empties between its refusal and the eviction.
          pool.setRejectedExecutionHandler((task, full) -> {
            pool.getQueue().clear();
            holdingTheLastPlace(pool, parent);
            pool.setRejectedExecutionHandler(PoolModel::refuse);
            Overflow.discardOldest().rejectedExecution(task, full);
          });
          pool.execute(new Job());
          parent.submit(new Job());
          settle();
          finishFull(pool, parent);
        });
  }

  @Test
  void shrinkBindsAWorkerThatHoldsAPlace() {
    check(
        0,
        () -> {
          ThreadPool pool = withThreads(1);
          Parent holder = holdingTheLastPlace(pool, Parent.in(pool));
          pool.setQueueCapacity(CAPACITY - 1);
          assertRefusesAChildOf(holder, pool);
        });
  }

  @Test
  void shrinkBackToAnEarlierCapacityBindsAWorkerThatHoldsAPlace() {
    check(
        0,
        () -> {
          ThreadPool pool = withThreads(1);
          Parent holder = holdingTheLastPlace(pool, Parent.in(pool));
          pool.setQueueCapacity(CAPACITY + 1);
          enqueue(pool, 1);
          pool.setQueueCapacity(CAPACITY);
          assertRefusesAChildOf(holder, pool);
        });
  }

  private static ThreadPool withThreads(int threads) {
    return builder().workStealing().threads(threads).queueCapacity(CAPACITY).build();
  }

  /** Every thread must be busy, and the queue empty. */
  private static Parent holdingTheLastPlace(ThreadPool pool, Parent parent) {
    parent.submit(new Job());
    settle();
    enqueue(pool, CAPACITY - 2);
    return parent;
  }

  private static void enqueue(ThreadPool pool, int tasks) {
    for (int i = 0; i < tasks; i++) {
      pool.execute(new Job());
    }
  }

  private static void assertRefusesAChildOf(Parent parent, ThreadPool pool) {
    Job child = new Job();
    parent.submit(child);
    settle();
    assertTrue(child.wasRefused(), "refused");
    parent.release();
    stop(pool);
  }

  private static void finishFull(ThreadPool pool, Parent... parents) {
    assertEquals(CAPACITY, pool.getQueue().size(), "tasks that wait");
    assertFalse(pool.getQueue().offer(new Job()), "a place is free");
    for (Parent parent : parents) {
      parent.release();
    }
    stop(pool);
    assertEquals(pool.getTaskCount(), pool.getCompletedTaskCount(), "completed");
  }
}
