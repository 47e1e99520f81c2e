package dev.bobbin.stress.programs;

import dev.bobbin.stress.programs.Tasks.Task;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Delayed;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;

/** What a user can see of a pool at rest. */
enum Aspect {
  EVENTS(rig -> rig.tasks.takeEvents()),
  FUTURES(Aspect::futures),
  QUEUE(Aspect::queue),
  QUEUE_HEAD(rig -> Optional.ofNullable(rig.pool.getQueue().peek()).map(rig::name).orElse("none")),
  QUEUE_SIZE(rig -> rig.pool.getQueue().size()),
  REMAINING_CAPACITY(rig -> rig.pool.getQueue().remainingCapacity()),
  CORE_SIZE(rig -> rig.pool.getCorePoolSize()),
  MAXIMUM_SIZE(rig -> rig.pool.getMaximumPoolSize()),
  POOL_SIZE(rig -> rig.pool.getPoolSize()),
  LARGEST_POOL_SIZE(rig -> rig.pool.getLargestPoolSize()),
  ACTIVE_COUNT(rig -> rig.pool.getActiveCount()),
  TASK_COUNT(rig -> rig.pool.getTaskCount()),
  COMPLETED_COUNT(rig -> rig.pool.getCompletedTaskCount()),
  IS_SHUTDOWN(rig -> rig.pool.isShutdown()),
  IS_TERMINATING(rig -> rig.pool.isTerminating()),
  IS_TERMINATED(rig -> rig.pool.isTerminated()),
  AWAIT_TERMINATION(rig -> awaitTermination(rig.pool)),
  TO_STRING(rig -> Allowances.toStringBeginsWith(rig.pool.toString()));

  final Function<Rig, Object> reader;

  Aspect(Function<Rig, Object> reader) {
    this.reader = reader;
  }

  private static List<String> queue(Rig rig) {
    List<String> names = rig.pool.getQueue().stream().map(rig::name).toList();
    // The JDK's scheduler iterates in no order. The head, and what runs next, show the true one.
    return rig.pool instanceof ScheduledExecutorService ? names.stream().sorted().toList() : names;
  }

  private static List<String> futures(Rig rig) {
    return rig.tasks.all().stream().filter(task -> task.future != null).map(Aspect::state).toList();
  }

  private static String state(Task task) {
    Future<?> future = task.future;
    return task
        + (future.isDone() ? " done" : "")
        + (future.isCancelled() ? " cancelled" : "")
        + " "
        + outcome(future);
  }

  private static String outcome(Future<?> future) {
    try {
      return "gives " + future.get(0, TimeUnit.SECONDS);
    } catch (ExecutionException failed) {
      return "fails with " + failed.getCause();
    } catch (CancellationException cancelled) {
      return "gives nothing";
    } catch (TimeoutException pending) {
      return future instanceof Delayed timer
          ? "due in " + Math.round(timer.getDelay(TimeUnit.MINUTES) / 60.0) + " h"
          : "pending";
    } catch (InterruptedException leaked) {
      return "the reader is interrupted";
    }
  }

  private static Object awaitTermination(ThreadPoolExecutor pool) {
    try {
      return pool.awaitTermination(0, TimeUnit.SECONDS);
    } catch (InterruptedException leaked) {
      return "the waiter is interrupted";
    }
  }
}
