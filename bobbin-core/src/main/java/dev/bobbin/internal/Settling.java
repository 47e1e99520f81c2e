package dev.bobbin.internal;

import dev.bobbin.internal.observe.Diagnosis;
import dev.bobbin.internal.retry.TaskWithAttempts;
import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.timers.Timers;
import dev.bobbin.internal.workers.Worker;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Waits, in real time, until the pools on one manual time can do nothing more before that time
 * moves.
 *
 * <p>A task that blocks keeps them from settling. If one has a timeout, they are all left to block
 * while time goes on to that timeout. One instance serves one {@code runFor}, and remembers such
 * tasks.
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

  /**
   * Time for a blocked thread that has been released to show that. Counted, so that a stall of the
   * machine does not use it up.
   */
  private static final int NAPS_FOR_A_RELEASE = 100;

  /** The threads that are left to block, each as it was then. */
  private final Map<Thread, Block> blocked = new HashMap<>();

  /** What a worker is doing. Its objects are compared by identity, as they may be a user's. */
  @SuppressWarnings("ReferenceEquality")
  private record Block(
      @Nullable Runnable task, long timeoutStage, Thread.State state, @Nullable Object parkedOn) {
    static Block of(Thread thread, Worker worker) {
      Runnable task = worker.currentTask();
      return new Block(
          task,
          task instanceof TaskWithAttempts<?> own ? own.timeoutStage() : -1,
          thread.getState(),
          LockSupport.getBlocker(thread));
    }

    boolean isStill(Block now) {
      return task == now.task
          && timeoutStage == now.timeoutStage
          && state == now.state
          && parkedOn == now.parkedOn;
    }
  }

  /** The pools are asked for again and again, as a first timeout adds one for its alarms. */
  public Settling(Supplier<List<Pool>> pools) {
    this.pools = pools;
  }

  /** Waits until all have settled, and returns a time from now before which no timer is due. */
  public long await() {
    long lastProgress = -1;
    long progressAt = System.nanoTime();
    boolean wasSettled = false;
    int naps = 0;
    while (true) {
      List<Pool> all = pools.get();
      boolean leavesSome = leavesSomeToBlock(all);
      boolean settled = all.stream().allMatch(pool -> isSettled(pool, leavesSome));
      long progress = all.stream().mapToLong(Settling::progressOf).sum();
      // Twice with nothing in between, as one pool may give work to another that was asked before.
      if (settled
          && wasSettled
          && progress == lastProgress
          && (!leavesSome || naps > NAPS_FOR_A_RELEASE)) {
        return all.stream()
            .mapToLong(pool -> pool.timers().nanosUntilDue())
            .min()
            .orElse(Deadline.FOREVER);
      }
      if (progress != lastProgress) {
        lastProgress = progress;
        naps = 0;
        progressAt = System.nanoTime();
      }
      wasSettled = settled;
      if (!settled || leavesSome) {
        naps += pause(all, System.nanoTime() - progressAt);
      }
    }
  }

  private static long progressOf(Pool pool) {
    return 1 + pool.dispatcher().acceptedCount() + pool.dispatcher().completedCount();
  }

  /** Whether a timeout will end one of the tasks that are left to block. */
  private boolean leavesSomeToBlock(List<Pool> all) {
    return !blocked.isEmpty()
        && all.stream().flatMap(this::stillBlockedIn).anyMatch(block -> block.timeoutStage >= 0);
  }

  private Stream<Block> stillBlockedIn(Pool pool) {
    return workersOf(pool)
        .flatMap(worker ->
            Stream.ofNullable(blocked.get(worker.getKey()))
                .filter(block -> block.isStill(Block.of(worker.getKey(), worker.getValue()))));
  }

  private boolean isSettled(Pool pool, boolean leavesSome) {
    // The pool before its timers: a periodic task that has left it is in a wheel.
    if (!pool.scope()
        .dispatcher()
        .quiescence()
        .hasOnly(leavesSome ? stillBlockedIn(pool).count() : 0)) {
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

  /** Returns how many naps it took. */
  private int pause(List<Pool> all, long stillFor) {
    if (Thread.currentThread().isInterrupted()) {
      throw new IllegalStateException("runFor: interrupted while it waited for tasks to end");
    }
    if (stillFor < YIELD_NANOS) {
      Thread.yield();
      return 0;
    }
    LockSupport.parkNanos(NAP_NANOS);
    if (stillFor >= PARKED_NANOS) {
      boolean outOfPatience = stillFor >= PATIENCE_NANOS;
      all.stream()
          .flatMap(Settling::workersOf)
          .forEach(worker -> leaveToBlock(worker.getKey(), worker.getValue(), outOfPatience));
      if (outOfPatience) {
        all.stream()
            .filter(pool -> !isSettled(pool, leavesSomeToBlock(all)))
            .findFirst()
            .ifPresent(Settling::fail);
      }
    }
    return 1;
  }

  private void leaveToBlock(Thread thread, Worker worker, boolean evenIfRunning) {
    Block block = Block.of(thread, worker);
    if (block.task != null
        && (block.state != Thread.State.RUNNABLE || (evenIfRunning && block.timeoutStage >= 0))) {
      blocked.put(thread, block);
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
