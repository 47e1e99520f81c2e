package dev.bobbin;

import dev.bobbin.internal.engine.Overflows;
import dev.bobbin.internal.support.Deadline;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;

/**
 * What a full {@link ThreadPool} does with one more task. After shutdown, every one of these throws
 * {@link RejectedExecutionException}. A policy holds no state, so pools can share it.
 */
public final class Overflow implements RejectedExecutionHandler {
  private static final int DEFAULT_THREAD_CEILING = 4_096;

  private static final Overflow CALLER_RUNS =
      new Overflow("callerRuns()", false, Overflows::runInCaller);

  private final String description;
  private final boolean grows;
  private final BiConsumer<Overflows, Runnable> action;

  private Overflow(String description, boolean grows, BiConsumer<Overflows, Runnable> action) {
    this.description = "Overflow." + description;
    this.grows = grows;
    this.action = action;
  }

  /** Refuses the task with a {@link RejectedExecutionException} that gives the pool's state. */
  public static Overflow abort() {
    return new Overflow(
        "abort()",
        false,
        (pool, task) -> {
          throw pool.abort();
        });
  }

  /**
   * Drops the task, and cancels it if it is a future. A stage of a {@link CompletableFuture} is
   * refused instead, as nothing could complete it afterwards.
   */
  public static Overflow discard() {
    return new Overflow("discard()", false, Overflows::discard);
  }

  /**
   * Drops the task that has waited longest, as {@link #discard} would, and queues the new one.
   * Stages of a {@link CompletableFuture} are passed over. With nothing to drop, the new task is
   * refused.
   */
  public static Overflow discardOldest() {
    return new Overflow("discardOldest()", false, Overflows::discardOldest);
  }

  /** Runs the task on the submitting thread, ahead of the queue and without the pool's hooks. */
  public static Overflow callerRuns() {
    return CALLER_RUNS;
  }

  /**
   * Makes the submitter wait for room. Blocked submitters are served in the order they came. An
   * interrupt, which stays set, or a shutdown ends the wait with a refusal.
   *
   * <p>One of the pool's own threads never waits, since that could deadlock: it runs the task
   * itself, without the pool's hooks. It is refused instead in a one-thread pool, whose order that
   * would break, and when it is already 64 tasks deep.
   */
  public static Overflow block() {
    return new Overflow("block()", false, (pool, task) -> pool.block(task, Deadline.FOREVER));
  }

  /** Like {@link #block()}, but refuses the task if no room comes up within {@code timeout}. */
  public static Overflow block(Duration timeout) {
    if (Objects.requireNonNull(timeout, "block: timeout is null").isNegative()) {
      throw new IllegalArgumentException("block: timeout " + timeout + " is negative");
    }
    long nanos = TimeUnit.NANOSECONDS.convert(timeout);
    return new Overflow("block(" + timeout + ")", false, (pool, task) -> pool.block(task, nanos));
  }

  /**
   * Like {@link #grow(int, int)}, up to 4,096 threads, and up to 1,000,000 tasks or ten times the
   * pool's first capacity, whichever is more.
   */
  public static Overflow grow() {
    return new Overflow(
        "grow()",
        true,
        (pool, task) -> pool.grow(task, DEFAULT_THREAD_CEILING, pool.defaultQueueCeiling()));
  }

  /**
   * Raises the capacity by a tenth, and at least one, and adds a thread beyond the maximum. At both
   * ceilings it refuses. Such threads retire as soon as they are idle; the capacity stays. Only for
   * a pool from the builder.
   */
  public static Overflow grow(int threadCeiling, int queueCeiling) {
    if (threadCeiling < 1) {
      throw new IllegalArgumentException(
          "grow: thread ceiling " + threadCeiling + " is less than 1");
    }
    if (queueCeiling < 0) {
      throw new IllegalArgumentException("grow: queue ceiling " + queueCeiling + " is negative");
    }
    return new Overflow(
        "grow(" + threadCeiling + ", " + queueCeiling + ")",
        true,
        (pool, task) -> pool.grow(task, threadCeiling, queueCeiling));
  }

  @Override
  public void rejectedExecution(Runnable task, ThreadPoolExecutor executor) {
    if (!(executor instanceof ThreadPool given)) {
      throw new RejectedExecutionException(
          this + " works only on a ThreadPool, not on a " + executor.getClass().getName());
    }
    ThreadPool pool = ThreadPool.unproxied(given);
    checkSuits(pool);
    if (pool.engine.crew().refusesCaller()) {
      throw pool.engine.shutDownRefusal();
    }
    action.accept(pool.overflows, pool.futures.enclose(task));
  }

  boolean runsInCaller() {
    return equals(CALLER_RUNS);
  }

  void checkSuits(ThreadPool pool) {
    if (grows) {
      pool.checkMayGrow(description);
    }
  }

  @Override
  public String toString() {
    return description;
  }
}
