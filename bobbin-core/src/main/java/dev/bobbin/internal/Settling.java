package dev.bobbin.internal;

import dev.bobbin.internal.dispatch.OwnQueueDispatcher;
import dev.bobbin.internal.observe.Diagnosis;
import dev.bobbin.internal.retry.TaskWithAttempts;
import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.timers.Timers;
import dev.bobbin.internal.workers.Worker;
import java.time.Duration;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Waits, in real time, until the pools on one manual time can do nothing more before that time
 * moves.
 *
 * <p>A task that blocks keeps them from settling. If it has a timeout, it is left to block while
 * time goes on to that timeout. One instance serves one {@code runFor}, and remembers such tasks.
 */
public final class Settling {
  /** A task with a timeout counts as blocked once nothing has moved for this long. */
  private static final long PARKED_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  /** The same if its thread is running. With no timeout, this is when the wait fails. */
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(5);

  /** Long enough for a worker to wake and run a short task. */
  private static final long YIELD_NANOS = 200_000;

  private static final long NAP_NANOS = 200_000;

  private final Supplier<List<Pool>> pools;

  /** The tasks that are left to block, each with its {@link TaskWithAttempts#timeoutStage}. */
  private final IdentityHashMap<Runnable, Long> blocked = new IdentityHashMap<>();

  /** The pools are asked for again and again, as a first timeout adds one for its alarms. */
  public Settling(Supplier<List<Pool>> pools) {
    this.pools = pools;
  }

  /** Waits until all have settled, and returns a time from now before which no timer is due. */
  public long await() {
    long lastProgress = -1;
    long progressAt = System.nanoTime();
    boolean wasSettled = false;
    while (true) {
      List<Pool> all = pools.get();
      boolean settled = all.stream().allMatch(this::isSettled);
      long progress = all.stream().mapToLong(Settling::progressOf).sum();
      // Twice with nothing in between, as one pool may give work to another that was asked before.
      if (settled && wasSettled && progress == lastProgress) {
        return all.stream()
            .mapToLong(pool -> pool.timers().nanosUntilDue())
            .min()
            .orElse(Deadline.FOREVER);
      }
      if (progress != lastProgress) {
        lastProgress = progress;
        progressAt = System.nanoTime();
      }
      wasSettled = settled;
      if (!settled) {
        pause(all, System.nanoTime() - progressAt);
      }
    }
  }

  private static long progressOf(Pool pool) {
    return 1 + pool.dispatcher().acceptedCount() + pool.dispatcher().completedCount();
  }

  private boolean isSettled(Pool pool) {
    OwnQueueDispatcher dispatcher = pool.scope().dispatcher();
    long waiting =
        blocked.isEmpty()
            ? 0
            : workersOf(pool).filter(worker -> isLeftToBlock(worker.getValue())).count();
    // The pool before its timers: a periodic task that has left it is in a wheel.
    if (!dispatcher.quiescence().hasOnly(waiting)) {
      return false;
    }
    if (pool.timers().nanosUntilDue() > 0) {
      return true;
    }
    pool.timers().ifPresent(Timers::fireDue);
    return false;
  }

  private static Stream<Map.Entry<Thread, Worker>> workersOf(Pool pool) {
    return pool.dispatcher().workers().byThread().entrySet().stream();
  }

  private boolean isLeftToBlock(Worker worker) {
    return worker.currentTask() instanceof TaskWithAttempts<?> task
        && Long.valueOf(task.timeoutStage()).equals(blocked.get(task));
  }

  private void pause(List<Pool> all, long stillFor) {
    if (Thread.currentThread().isInterrupted()) {
      throw new IllegalStateException("runFor: interrupted while it waited for tasks to end");
    }
    if (stillFor < YIELD_NANOS) {
      Thread.yield();
      return;
    }
    LockSupport.parkNanos(NAP_NANOS);
    if (stillFor >= PARKED_NANOS) {
      boolean outOfPatience = stillFor >= PATIENCE_NANOS;
      all.stream()
          .flatMap(Settling::workersOf)
          .forEach(worker -> leaveToBlock(worker.getKey(), worker.getValue(), outOfPatience));
      if (outOfPatience) {
        all.stream().filter(pool -> !isSettled(pool)).findFirst().ifPresent(Settling::fail);
      }
    }
  }

  private void leaveToBlock(Thread thread, Worker worker, boolean evenIfRunning) {
    if (worker.currentTask() instanceof TaskWithAttempts<?> task
        && (evenIfRunning || thread.getState() != Thread.State.RUNNABLE)) {
      long stage = task.timeoutStage();
      if (stage >= 0) {
        blocked.put(task, stage);
      }
    }
  }

  private static void fail(Pool pool) {
    String text =
        "has not settled in %s of real time, and no timeout would end what it runs: %s. Its state: %s"
            .formatted(
                Duration.ofNanos(PATIENCE_NANOS),
                pool.observer().describeRunningTasks(),
                Diagnosis.of(pool.dispatcher()));
    throw new IllegalStateException("runFor: " + pool.dispatcher().reporter().say(text));
  }
}
