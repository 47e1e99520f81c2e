package dev.bobbin.stress.models;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.bobbin.Task;
import dev.bobbin.ThreadPool;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A key passes from one task to the next: in order, never to two, and never to nobody. */
abstract class KeyModel extends PoolModel {
  private static final String KEY = "key";

  @Test
  void taskThatJoinsAsTheHolderLeavesGetsTheKey() {
    check(
        1,
        () -> {
          Line line = new Line(1);
          Job next = new Job();
          line.holder.release();
          race(() -> line.join(next));
          line.assertRan(next);
        });
  }

  @Test
  void heirThatIsCancelledAsTheKeyReachesItPassesItOn() {
    check(
        1,
        () -> {
          Line line = new Line(1);
          Job heir = new Job();
          Job last = new Job();
          Task<?> unwanted = line.join(heir);
          line.join(last);
          line.holder.release();
          race(() -> unwanted.cancel(false));
          assertTrue(unwanted.isCancelled() || heir.runs() == 1, "cancelled or run");
          line.assertRan(last);
        });
  }

  @Test
  void cancelledHolderKeepsItsKeyFromAnIdleThreadUntilItReturns() {
    check(
        1,
        () -> {
          Line line = new Line(2);
          Job heir = new Job();
          race(() -> line.held.cancel(false), () -> line.join(heir));
          assertEquals(0, heir.runs(), "runs beside the holder");
          line.holder.release();
          settle();
          line.assertRan(heir);
        });
  }

  @Test
  void heirThatStepsAsideAsTheKeyReachesItRunsOnce() {
    check(
        1,
        () -> {
          Line line = new Line(2);
          Job other = occupy(line.pool);
          Job heir = new Job();
          line.join(heir);
          line.holder.release();
          other.release();
          race();
          assertEquals(0, line.pool.getQueue().size(), "tasks that wait");
          line.assertRan(heir);
        });
  }

  @Test
  void lastPlaceToWaitForAKeyGoesToExactlyOneTask() {
    check(
        1,
        () -> {
          ThreadPool pool = builder().threads(3).queueCapacity(1).build();
          Job holder = Job.blocking();
          pool.task(holder).key(KEY).submit();
          Job otherHolder = Job.blocking();
          pool.task(otherHolder).key(0).submit();
          settle();
          Job first = new Job();
          Job second = new Job();
          race(
              () -> first.offerTo(job -> pool.task(job).key(KEY).submit()),
              () -> second.offerTo(job -> pool.task(job).key(0).submit()));
          assertTrue(first.wasRefused() != second.wasRefused(), "one refusal");
          holder.release();
          otherHolder.release();
          settle();
          assertAllRan(pool, first.wasRefused() ? second : first);
        });
  }

  @Test
  void shutdownLetsTheKeyPassAndThenTerminates() {
    check(
        1,
        () -> {
          Line line = new Line(1);
          Job heir = new Job();
          line.join(heir);
          line.holder.release();
          race(line.pool::shutdown);
          assertTerminated(line.pool);
          line.assertRan(heir);
        });
  }

  @Test
  void shutdownNowHandsTheHeirBackUnlessItRan() {
    check(
        1,
        () -> {
          Line line = new Line(1);
          Job heir = new Job();
          Task<?> task = line.join(heir);
          line.holder.release();
          List<Runnable> handedBack = new ArrayList<>();
          race(() -> handedBack.addAll(line.pool.shutdownNow()));
          assertEquals(1, heir.runs() + handedBack.size(), "times run or handed back");
          assertEquals(handedBack.isEmpty(), task.isDone(), "done");
          assertTerminated(line.pool);
          line.assertRan();
        });
  }

  /** The tasks of one key, the first of which is running until it is released. */
  private static final class Line {
    final ThreadPool pool;
    final Job holder = Job.blocking();
    final Task<?> held;

    private final AtomicInteger joined = new AtomicInteger();

    /** The number of the task that is running, or minus that of the last one to return. */
    private final AtomicInteger latest = new AtomicInteger();

    private volatile boolean outOfTurn;

    Line(int threads) {
      pool = asleep(builder().threads(threads).build());
      held = join(holder);
      settle();
    }

    Task<?> join(Job job) {
      int number = joined.incrementAndGet();
      return pool.task(() -> takeTurn(number, job)).key(KEY).submit();
    }

    private void takeTurn(int number, Job job) {
      int before = latest.getAndSet(number);
      if (before > 0 || -before >= number) {
        outOfTurn = true;
      }
      job.run();
      latest.set(-number);
    }

    void assertRan(Job... jobs) {
      assertFalse(outOfTurn, "a task ran out of turn");
      assertEquals(0, pool.tasksOf(KEY).count(), "tasks left in the line");
      if (!pool.isShutdown()) {
        Task<?> newcomer = join(new Job());
        settle();
        assertTrue(newcomer.isDone(), "the key is free again");
      }
      assertAllRan(pool, jobs);
    }
  }
}
