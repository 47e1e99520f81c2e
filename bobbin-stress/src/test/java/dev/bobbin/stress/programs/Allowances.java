package dev.bobbin.stress.programs;

import static dev.bobbin.stress.programs.Aspect.IS_TERMINATING;
import static dev.bobbin.stress.programs.Aspect.POOL_SIZE;
import static dev.bobbin.stress.programs.Aspect.QUEUE_SIZE;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor.CallerRunsPolicy;
import java.util.concurrent.ThreadPoolExecutor.DiscardOldestPolicy;

/**
 * Every difference that is let through, each named after its row in docs/migrating.md.
 *
 * <p>Most make the JDK's pool do what the row says of Bobbin's, so that the comparison stays exact
 * and the row is itself checked. Only the last two sections loosen the comparison.
 */
final class Allowances {
  private static final int PENDING_TIMER_CAP = 10_000_000;

  private Allowances() {}

  // Every pool

  static RejectedExecutionHandler oneOfTheJdksPoliciesDropsAFuture(
      RejectedExecutionHandler policy) {
    return (task, pool) -> {
      boolean evicts = policy instanceof DiscardOldestPolicy && !pool.isShutdown();
      boolean runs = policy instanceof CallerRunsPolicy && !pool.isShutdown();
      Runnable dropped = evicts ? pool.getQueue().peek() : task;
      if (dropped == null) {
        discardOldestPolicyWithNothingQueued(task);
        return;
      }
      policy.rejectedExecution(task, pool);
      if (!runs) {
        cancel(dropped);
      }
    };
  }

  private static void discardOldestPolicyWithNothingQueued(Runnable newTask) {
    cancel(newTask);
  }

  private static void cancel(Runnable task) {
    if (task instanceof Future<?> future) {
      future.cancel(false);
    }
  }

  /** Also leaves out the pool size, which is an aspect of its own. */
  static String toStringBeginsWith(String text) {
    return text.substring(text.indexOf('[')).replaceFirst("pool size = \\d+", "pool size = n");
  }

  // A pool from the builder

  /** Returns whether an idle thread was given the task. */
  static boolean belowTheCoreSize(ThreadPoolExecutor pool, Runnable task) {
    return !pool.isShutdown()
        && pool.getPoolSize() < pool.getCorePoolSize()
        && pool.getActiveCount() < pool.getPoolSize()
        && pool.getQueue().offer(task);
  }

  /** If a thread is about to be added, queues the new task and returns the oldest in its place. */
  static Runnable threadAddedToAFullQueue(ThreadPoolExecutor pool, Runnable task) {
    BlockingQueue<Runnable> queue = pool.getQueue();
    if (pool.isShutdown()
        || queue.isEmpty()
        || queue.remainingCapacity() > 0
        || pool.getPoolSize() >= pool.getMaximumPoolSize()) {
      return task;
    }
    Runnable oldest = queue.remove();
    queue.add(task);
    return oldest;
  }

  /** Returns a future that leaves the queue when it is cancelled. */
  static <T> RunnableFuture<T> cancelledTask(ThreadPoolExecutor pool, Callable<T> body) {
    return new FutureTask<>(body) {
      @Override
      protected void done() {
        if (isCancelled()) {
          pool.remove(this);
        }
      }
    };
  }

  // A scheduler

  static void cancelledTimer(ScheduledThreadPoolExecutor scheduler) {
    scheduler.setRemoveOnCancelPolicy(true);
  }

  static void periodicTaskThrows(RunnableScheduledFuture<?> ran) {
    try {
      if (ran.isPeriodic() && ran.isDone() && !ran.isCancelled()) {
        ran.get();
      }
    } catch (ExecutionException failed) {
      tellHandler(failed.getCause());
    } catch (InterruptedException impossible) {
      throw new AssertionError("A future that is done does not wait", impossible);
    }
  }

  static Runnable taskGivenToExecuteThrows(Runnable task) {
    return () -> {
      try {
        task.run();
      } catch (RuntimeException failure) {
        tellHandler(failure);
      }
    };
  }

  private static void tellHandler(Throwable failure) {
    Thread thread = Thread.currentThread();
    thread.getUncaughtExceptionHandler().uncaughtException(thread, failure);
  }

  /** Returns the time by which a timer that is being queued takes its place. */
  static long fixedRateTaskThatIsCatchingUp(long deadline, long now) {
    return Math.max(deadline, now);
  }

  /** Returns the maximum that holds a scheduler to its core size. */
  static int coreSizeIsLowered(int core) {
    return Math.max(1, core);
  }

  // Steps that are left out, for schedulers and for pools that hold tasks back

  /** Returns whether to leave out a prestart. */
  static boolean idleThreadsAfterShutdown(Rig rig) {
    return (rig.pool instanceof ScheduledExecutorService || rig.holdsTasksBack)
        && rig.pool.isTerminating();
  }

  /** Returns whether to leave out turning that policy on. */
  static boolean periodicTasksAreAllowedAfterShutdown(Rig rig) {
    return rig.pool.isShutdown()
        && rig.tasks.running().stream()
            .anyMatch(task ->
                task.future instanceof RunnableScheduledFuture<?> timer && timer.isPeriodic());
  }

  // Excuses, for the same pools

  static boolean excuses(Rig rig, Aspect aspect, Moment jdk, Moment bobbin) {
    if (!(rig.pool instanceof ScheduledExecutorService)) {
      return aspect == POOL_SIZE && idleThreadsAfterShutdown(rig);
    }
    return switch (aspect) {
      case REMAINING_CAPACITY -> pendingTimers(bobbin);
      case POOL_SIZE -> belowTheCoreSize(aspect, jdk, bobbin) || idleThreadsAfterShutdown(jdk);
      case LARGEST_POOL_SIZE -> belowTheCoreSize(aspect, jdk, bobbin);
      default -> false;
    };
  }

  /** Whether a thread is missing depends on how many there are, which has its own excuses. */
  static boolean excusesResult(Moment now, Moment jdkBefore, Moment bobbinBefore) {
    return now.action().startsWith("prestart")
        && jdkBefore.count(POOL_SIZE) != bobbinBefore.count(POOL_SIZE);
  }

  private static boolean idleThreadsAfterShutdown(Moment jdk) {
    return jdk.is(IS_TERMINATING);
  }

  private static boolean pendingTimers(Moment bobbin) {
    return bobbin.count(Aspect.REMAINING_CAPACITY) == PENDING_TIMER_CAP - bobbin.count(QUEUE_SIZE);
  }

  /** The JDK's scheduler starts a thread for every timer, and cannot be kept from it. */
  private static boolean belowTheCoreSize(Aspect threads, Moment jdk, Moment bobbin) {
    return bobbin.count(threads) < jdk.count(threads);
  }
}
