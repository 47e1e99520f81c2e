package dev.bobbin.stress.models;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.bobbin.Priority;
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
          Key key = new Key(1);
          Job next = new Job();
          key.holder.release();
          race(() -> key.join(next));
          key.assertRan(next);
        });
  }

  @Test
  void nextTaskThatIsCancelledAsTheKeyReachesItPassesItOn() {
    check(
        1,
        () -> {
          Key key = new Key(1);
          Job next = new Job();
          Job last = new Job();
          Task<?> unwanted = key.join(next);
          key.join(last);
          key.holder.release();
          race(() -> unwanted.cancel(false));
          assertTrue(unwanted.isCancelled() || next.runs() == 1, "cancelled or run");
          key.assertRan(last);
        });
  }

  @Test
  void cancelledHolderKeepsItsKeyFromAnIdleThreadUntilItReturns() {
    check(
        1,
        () -> {
          Key key = new Key(2);
          Job next = new Job();
          race(() -> key.held.cancel(false), () -> key.join(next));
          assertEquals(0, next.runs(), "runs beside the holder");
          key.holder.release();
          settle();
          key.assertRan(next);
        });
  }

  @Test
  void nextTaskRunsOnceWhileAnotherWorkerLooksForWork() {
    check(
        1,
        () -> {
          Key key = new Key(2);
          Job other = occupy(key.pool);
          Job next = new Job();
          key.join(next);
          key.holder.release();
          other.release();
          race();
          assertEquals(0, key.pool.getQueue().size(), "tasks that wait");
          key.assertRan(next);
        });
  }

  @Test
  void lastPlaceToWaitForAKeyGoesToExactlyOneTask() {
    check(
        1,
        () -> {
          ThreadPool pool = builder().threads(2).queueCapacity(1).build();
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
          Key key = new Key(1);
          Job next = new Job();
          key.join(next);
          key.holder.release();
          race(key.pool::shutdown);
          assertTerminated(key.pool);
          key.assertRan(next);
        });
  }

  @Test
  void shutdownNowHandsTheNextTaskBackUnlessItRan() {
    check(
        1,
        () -> {
          Key key = new Key(1);
          Job next = new Job();
          Task<?> task = key.join(next);
          key.holder.release();
          List<Runnable> handedBack = new ArrayList<>();
          race(() -> handedBack.addAll(key.pool.shutdownNow()));
          assertEquals(1, next.runs() + handedBack.size(), "times run or handed back");
          assertEquals(handedBack.isEmpty(), task.isDone(), "done");
          assertTerminated(key.pool);
          key.assertRan();
        });
  }

  @Test
  void taskThatIsRemovedAsTheKeyReachesItRunsOrIsRemoved() {
    check(
        1,
        () -> {
          Key key = new Key(1);
          Job next = new Job();
          Job last = new Job();
          Task<?> task = key.join(next);
          key.join(last);
          key.holder.release();
          AtomicInteger removals = new AtomicInteger();

          race(() -> removals.set(key.pool.remove(task) ? 1 : 0));

          assertEquals(1, next.runs() + removals.get(), "times run or removed");
          key.assertRan(last);
        });
  }

  @Test
  void haltThatMeetsATurnLetsNoLaterTaskThrough() {
    check(
        1,
        () -> {
          Key key = new Key(1);
          Job halting = new Job();
          Job later = new Job();
          Task<?> task = key.pool.task(halting).key(KEY).haltKeyOnFailure().submit();
          Task<?> last = key.join(later);
          key.holder.release();

          race(() -> task.cancel(false));

          assertEquals(task.isCancelled(), last.isCancelled(), "the later task is cancelled");
          assertEquals(task.isCancelled() ? 0 : 1, later.runs(), "runs of the later task");
          key.pool.tasksOf(KEY).resume();
          key.assertRan();
        });
  }

  @Test
  void taskThatATurnReleasesReachesTheOtherWorker() {
    check(
        1,
        () -> {
          Key key = new Key(2);
          Job next = new Job();
          Job urgent = Job.blocking();
          key.join(next);
          key.holder.release();

          race(() -> key.pool.task(urgent).priority(Priority.HIGH).submit());

          key.assertRan(next, urgent);
        });
  }

  @Test
  void taskThatIsCancelledInABatchRunsOrEndsAndTheNextRuns() {
    check(
        1,
        () -> {
          Batch batch = new Batch();
          race(batch.running::release, () -> batch.next.cancel(false));
          assertTrue(batch.next.isCancelled() || batch.nextJob.runs() == 1, "cancelled or run");
          batch.key.assertRan(batch.lastJob);
        });
  }

  @Test
  void taskThatJoinsBehindABatchRunsAfterItAndCountsWithIt() {
    check(
        1,
        () -> {
          Batch batch = new Batch();
          Job newcomer = Job.blocking();
          race(batch.running::release, () -> batch.key.join(newcomer));
          assertEquals(1, batch.key.pool.tasksOf(KEY).count(), "tasks of the key");
          newcomer.release();
          settle();
          batch.key.assertRan(batch.nextJob, batch.lastJob, newcomer);
        });
  }

  @Test
  void shutdownNowHandsBackTheRestOfABatch() {
    check(
        1,
        () -> {
          Batch batch = new Batch();
          List<Runnable> handedBack = new ArrayList<>();
          race(batch.running::release, () -> handedBack.addAll(batch.key.pool.shutdownNow()));
          int runs = batch.nextJob.runs() + batch.lastJob.runs();
          assertEquals(2, runs + handedBack.size(), "tasks run or handed back");
          batch.key.assertRan();
        });
  }

  /** Three tasks that a worker has taken in one step, and of which it runs the first. */
  private static final class Batch {
    final Key key = new Key(1);
    final Job running = Job.blocking();
    final Job nextJob = new Job();
    final Job lastJob = new Job();
    final Task<?> next;

    Batch() {
      key.join(running);
      next = key.join(nextJob);
      key.join(lastJob);
      key.holder.release();
      settle();
    }
  }

  /** The tasks of one key, the first of which is running until it is released. */
  private static final class Key {
    final ThreadPool pool;
    final Job holder = Job.blocking();
    final Task<?> held;

    private final AtomicInteger joined = new AtomicInteger();

    /** The number of the task that is running, or minus that of the last one to return. */
    private final AtomicInteger latest = new AtomicInteger();

    private volatile boolean outOfTurn;

    Key(int threads) {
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
      assertEquals(0, pool.tasksOf(KEY).count(), "tasks left in the mailbox");
      if (!pool.isShutdown()) {
        Task<?> newcomer = join(new Job());
        settle();
        assertTrue(newcomer.isDone(), "the key is free again");
      }
      assertAllRan(pool, jobs);
    }
  }
}
