package dev.bobbin.stress.models;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.bobbin.ThreadPool;
import dev.bobbin.ThreadPoolBuilder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** A task in a worker's own queue is as sure of a thread, and of one fate, as any other. */
abstract class StealingModel extends PoolModel {
  private static final Duration KEEP_ALIVE = Duration.ofSeconds(1);

  @Test
  void childOfABlockedParentReachesAWorkerThatIsLyingDown() {
    check(
        1,
        () -> {
          ThreadPool pool = stealing().threads(2).build();
          Parent parent = Parent.in(pool);
          Job sibling = Job.blocking();
          parent.submit(sibling);
          settle();
          Job child = new Job();
          parent.submit(child);
          sibling.release();
          race();
          assertEquals(1, child.runs(), "runs");
          parent.release();
          stop(pool);
        });
  }

  @Test
  void twoBlockingChildrenReachTwoSleepers() {
    checkLarge(() -> {
      ThreadPool pool = asleep(stealing().threads(3).build());
      Parent parent = Parent.in(pool);
      Job first = Job.blocking();
      Job second = Job.blocking();
      parent.submit(first, second);
      race();
      assertEquals(2, first.runs() + second.runs(), "runs");
      parent.release();
      assertAllRan(pool, first, second);
    });
  }

  @Test
  void childGoesToItsOwnerOrToAThief() {
    checkLarge(() -> {
      ThreadPool pool = asleep(stealing().threads(2).build());
      Parent parent = Parent.in(pool);
      Job child = new Job();
      parent.submit(child);
      parent.release();
      race();
      assertEquals(2, pool.getCompletedTaskCount(), "completed");
      assertEquals(2, pool.getTaskCount(), "accepted");
      assertAllRan(pool, child);
    });
  }

  @Test
  void childGoesToItsWaitingParentOrToAThief() {
    checkLarge(() -> {
      ThreadPool pool = asleep(stealing().threads(2).helpWhileWaiting().build());
      Job gate = Job.blocking();
      Job child = new Job();
      Future<?> parent =
          pool.submit(() -> {
            gate.run();
            return pool.submit(child).get();
          });
      settle();
      race(gate::release);
      assertTrue(parent.isDone(), "the parent has ended");
      assertEquals(0, pool.getActiveCount(), "tasks still on the books");
      assertEquals(2, pool.getCompletedTaskCount(), "completed");
      assertAllRan(pool, child);
    });
  }

  @Test
  void firstChildThatMeetsAShutdownIsRunOrRefused() {
    checkLarge(() -> {
      ThreadPool pool = stealing().threads(1).build();
      Job child = childOfAParentThatEnds(pool);
      race(pool::shutdown);
      child.assertOneFate(List.of());
      assertTerminated(pool);
    });
  }

  @Test
  void firstChildThatMeetsShutdownNowHasOneFate() {
    checkLarge(() -> {
      ThreadPool pool = stealing().threads(1).build();
      Job child = childOfAParentThatEnds(pool);
      List<Runnable> handedBack = new ArrayList<>();
      race(() -> handedBack.addAll(pool.shutdownNow()));
      child.assertOneFate(handedBack);
      assertTerminated(pool);
    });
  }

  @Test
  void childThatMeetsAStopIsRun() {
    checkLarge(() -> {
      ThreadPool pool = stealing().threads(1).build();
      Job child = childOfAParentThatEnds(pool);
      AtomicBoolean endedInTime = new AtomicBoolean();
      race(() -> endedInTime.set(pool.stop(Duration.ofDays(1)).endedInTime()));
      assertEquals(1, child.runs(), "runs");
      assertTrue(endedInTime.get(), "stop has returned");
      assertTerminated(pool);
    });
  }

  @Test
  void workerThatLeavesAfterAShrinkLeavesNoChildBehind() {
    checkLarge(() -> {
      ThreadPool pool = asleep(stealing().threads(2).build());
      Job child = childOfAParentThatEnds(pool);
      race(() -> pool.resize(1, 1));
      assertEquals(1, pool.getPoolSize(), "threads");
      assertAllRan(pool, child);
    });
  }

  @Test
  void thiefThatIsRetiringStaysOrIsReplaced() {
    checkLarge(() -> {
      ThreadPool pool = stealing().threads(0, 2).keepAlive(KEEP_ALIVE).build();
      Parent parent = Parent.in(pool);
      parent.submit(new Job());
      settle();
      elapse(KEEP_ALIVE);
      Job child = new Job();
      parent.submit(child);
      race();
      assertEquals(1, child.runs(), "runs");
      parent.release();
      stop(pool);
    });
  }

  private static ThreadPoolBuilder stealing() {
    return builder().workStealing();
  }

  /** The child is submitted in the next race, and gets the pool's first local queue. */
  private static Job childOfAParentThatEnds(ThreadPool pool) {
    Parent parent = Parent.in(pool);
    Job child = new Job();
    parent.submit(child);
    parent.release();
    return child;
  }
}
