package dev.bobbin.stress.models;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.bobbin.Overflow;
import dev.bobbin.Retry;
import dev.bobbin.Task;
import dev.bobbin.TaskBuilder;
import dev.bobbin.ThreadPool;
import dev.bobbin.ThreadPoolBuilder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A group's one place passes from task to task: never to two, and never to nobody. */
abstract class GroupModel extends PoolModel {
  private static final String GROUP = "group";
  private static final String KEY = "key";
  private static final Retry AT_ONCE = Retry.attempts(2).backOff(Duration.ZERO, Duration.ZERO);

  @Test
  void taskThatJoinsAsThePlaceComesFreeGetsIt() {
    checkBriefly(() -> {
      Tenant tenant = Tenant.running(threads(1));
      Job next = new Job();
      tenant.first.release();
      race(() -> tenant.task(next).submit());
      tenant.assertRan(next);
    });
  }

  @Test
  void twoSubmittersGetOnePlaceThoughTwoThreadsAreIdle() {
    checkBriefly(() -> {
      Tenant tenant = new Tenant(threads(2));
      Job other = Job.blocking();
      race(() -> tenant.task(tenant.first).submit(), () -> tenant.task(other).submit());
      assertEquals(1, tenant.first.runs() + other.runs(), "tasks started");
      tenant.first.release();
      other.release();
      settle();
      tenant.assertRan(tenant.first, other);
    });
  }

  @Test
  void nextTaskThatIsCancelledAsThePlaceReachesItPassesItOn() {
    checkBriefly(() -> {
      Tenant tenant = Tenant.running(threads(1));
      Job next = new Job();
      Job last = new Job();
      Task<?> unwanted = tenant.task(next).submit();
      tenant.task(last).submit();
      tenant.first.release();
      race(() -> unwanted.cancel(false));
      assertTrue(unwanted.isCancelled() || next.runs() == 1, "cancelled or run");
      tenant.assertRan(last);
    });
  }

  @Test
  void freedPlaceReachesAnIdleThreadIfItsWorkerTakesOtherWork() {
    checkBriefly(() -> {
      Tenant tenant = Tenant.running(threads(2));
      Job next = Job.blocking();
      Job ungrouped = Job.blocking();
      tenant.task(next).submit();
      tenant.first.release();
      race(() -> tenant.pool.execute(ungrouped));
      tenant.assertRan(next, ungrouped);
    });
  }

  @Test
  void freedPlaceReachesAnIdleThreadIfItsWorkerGoesOnWithAKey() {
    checkBriefly(() -> {
      Tenant tenant = new Tenant(threads(2));
      Job warmUp = Job.blocking();
      Job ofGroup = Job.blocking();
      Job ofKey = Job.blocking();
      // Ahead of the first, so that the worker is within a turn when that ends.
      tenant.pool.task(warmUp).key(KEY).submit();
      tenant.pool.task(new Job()).key(KEY).submit();
      tenant.task(tenant.first).key(KEY).submit();
      tenant.pool.task(ofKey).key(KEY).submit();
      warmUp.release();
      settle();
      tenant.task(ofGroup).submit();
      tenant.first.release();
      race();
      tenant.assertRan(ofGroup, ofKey);
    });
  }

  @Test
  void taskThatIsCancelledBetweenItsKeyAndItsGroupFreesBoth() {
    checkBriefly(() -> {
      Tenant tenant = new Tenant(threads(1));
      Job holder = Job.blocking();
      tenant.pool.task(holder).key(KEY).submit();
      settle();
      Job last = new Job();
      Task<?> unwanted = tenant.task(new Job()).key(KEY).submit();
      tenant.task(last).key(KEY).submit();
      holder.release();
      race(() -> unwanted.cancel(false));
      tenant.assertRan(last);
    });
  }

  @Test
  void retryThatIsCancelledGivesUpItsPlace() {
    checkBriefly(() -> {
      Tenant tenant = new Tenant(threads(1));
      Task<?> retried = tenant.failingOnce(tenant.first);
      Job next = new Job();
      tenant.task(next).submit();
      tenant.first.release();
      race(() -> retried.cancel(false));
      tenant.assertRan(next);
    });
  }

  @Test
  void tasksThatRunTogetherAreEachRetried() {
    checkBriefly(() -> {
      Tenant tenant = new Tenant(threads(2), 2, Tenant.MOST_WAITING);
      Job other = Job.blocking();
      tenant.failingOnce(tenant.first);
      tenant.failingOnce(other);
      tenant.first.release();
      other.release();
      race();
      assertEquals(4, tenant.first.runs() + other.runs(), "attempts");
      tenant.assertRan();
    });
  }

  @Test
  void shutdownLetsThePlacePassAndThenTerminates() {
    checkBriefly(() -> {
      Tenant tenant = Tenant.running(threads(1));
      Job next = new Job();
      tenant.task(next).submit();
      tenant.first.release();
      race(tenant.pool::shutdown);
      assertTerminated(tenant.pool);
      tenant.assertRan(next);
    });
  }

  @Test
  void shutdownNowHandsTheNextTaskBackUnlessItRan() {
    checkBriefly(() -> {
      Tenant tenant = Tenant.running(threads(1));
      Job next = new Job();
      tenant.task(next).submit();
      tenant.first.release();
      List<Runnable> handedBack = new ArrayList<>();
      race(() -> handedBack.addAll(tenant.pool.shutdownNow()));
      assertEquals(1, next.runs() + handedBack.size(), "times run or handed back");
      assertTerminated(tenant.pool);
    });
  }

  @Test
  void submissionThatMeetsShutdownNowHasOneFate() {
    checkBriefly(() -> {
      Tenant tenant = Tenant.running(threads(1));
      Job late = new Job();
      List<Runnable> handedBack = new ArrayList<>();
      race(() -> late.offerTo(tenant), () -> handedBack.addAll(tenant.pool.shutdownNow()));
      int refusals = late.wasRefused() ? 1 : 0;
      assertEquals(1, late.runs() + refusals + handedBack.size(), "fates");
      assertTerminated(tenant.pool);
    });
  }

  @Test
  void startOfAWaitingTaskLetsABlockedSubmitterIn() {
    checkBriefly(() -> {
      Tenant tenant = new Tenant(threads(1).whenFull(Overflow.block()), 1, 1);
      Job next = Job.blocking();
      tenant.execute(tenant.first);
      settle();
      tenant.execute(next);
      tenant.first.release();
      race(() -> tenant.execute(new Job()));
      assertEquals(1, tenant.pool.getQueue().size(), "tasks queued");
      assertAllRan(tenant.pool, next);
    });
  }

  @Test
  void submitterThatIsBlockedOnItsGroupHoldsUpNoOtherAndLearnsOfShutdown() {
    checkBriefly(() -> {
      Tenant tenant = new Tenant(threads(2).whenFull(Overflow.block()), 1, 0);
      tenant.execute(tenant.first);
      settle();
      Job blocked = new Job();
      Job other = new Job();
      race(() -> blocked.offerTo(tenant), () -> tenant.pool.task(other).group(0).submit());
      assertEquals(1, other.runs(), "runs in the other group");
      tenant.pool.shutdown();
      // It looks again from time to time, and gets no signal for this.
      elapse(Duration.ofMillis(100));
      settle();
      assertTrue(blocked.wasRefused(), "refused");
      assertAllRan(tenant.pool, tenant.first);
    });
  }

  @Test
  void callerThatRunsATaskAndOneThatRunsAQueuedTaskShareThePlace() {
    check(
        1,
        () -> {
          Tenant tenant = new Tenant(threads(1).queueCapacity(1).whenFull(Overflow.callerRuns()));
          Job blocker = occupy(tenant.pool);
          Task<?> queued = tenant.task(tenant.first).submit();
          Job overflowing = Job.blocking();
          race(() -> overflowing.offerTo(tenant), queued::run);
          assertEquals(1, tenant.first.runs() + overflowing.runs(), "tasks started");
          tenant.first.release();
          overflowing.release();
          settle();
          assertAllRan(tenant.pool, blocker);
        });
  }

  /** With a handler, a failure starts no thread to watch for its future's collection. */
  private static ThreadPoolBuilder threads(int count) {
    return builder().threads(count).onFailure(_ -> {});
  }

  /** A pool, and the tasks of one of its groups. */
  private static final class Tenant implements Executor {
    static final int MOST_WAITING = 2;

    final ThreadPool pool;
    final Job first = Job.blocking();

    private final int limit;
    private final AtomicInteger running = new AtomicInteger();
    private volatile boolean overLimit;

    Tenant(ThreadPoolBuilder builder) {
      this(builder, 1, MOST_WAITING);
    }

    Tenant(ThreadPoolBuilder builder, int limit, int waiting) {
      this.limit = limit;
      pool = asleep(builder.groupLimits(limit, waiting).build());
    }

    /** Returns one whose first job has the place until it is released. */
    static Tenant running(ThreadPoolBuilder builder) {
      Tenant tenant = new Tenant(builder);
      tenant.execute(tenant.first);
      settle();
      return tenant;
    }

    TaskBuilder<Void> task(Runnable body) {
      return pool.task(() -> runCounted(body)).group(GROUP);
    }

    @Override
    public void execute(Runnable body) {
      task(body).submit();
    }

    /** Returns a task whose first attempt is running, and will fail. */
    Task<?> failingOnce(Job job) {
      Runnable body =
          () -> {
            job.run();
            if (job.runs() == 1) {
              throw new IllegalStateException();
            }
          };
      Task<?> task = task(body).retry(AT_ONCE).submit();
      settle();
      return task;
    }

    private void runCounted(Runnable body) {
      if (running.incrementAndGet() > limit) {
        overLimit = true;
      }
      try {
        body.run();
      } finally {
        running.decrementAndGet();
      }
    }

    void assertRan(Job... jobs) {
      for (Job job : jobs) {
        assertEquals(1, job.runs(), "runs");
        job.release();
      }
      settle();
      if (!pool.isShutdown()) {
        assertEveryPlaceIsFree();
      }
      assertFalse(overLimit, "the group ran past its limit");
      stop(pool);
    }

    private void assertEveryPlaceIsFree() {
      Job newcomer = new Job();
      for (int i = 0; i < limit + MOST_WAITING; i++) {
        execute(newcomer);
      }
      settle();
      assertEquals(limit + MOST_WAITING, newcomer.runs(), "runs of newcomers");
    }
  }
}
