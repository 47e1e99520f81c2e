package dev.bobbin;

import dev.bobbin.internal.Pool;
import dev.bobbin.internal.admission.OverflowPolicy;
import dev.bobbin.internal.admission.Overflows;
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
 * What a full {@link ThreadPool} does with one more task. It also applies if that task's group is
 * full, or if it would wait longer than {@link ThreadPoolBuilder#maxQueueWait}. After shutdown,
 * every one of these throws {@link RejectedExecutionException}. A policy holds no state, so pools
 * can share it.
 */
public final class Overflow implements RejectedExecutionHandler {
  private static final int DEFAULT_THREAD_CEILING = 4_096;

  private static final Overflow CALLER_RUNS =
      new Overflow(
          new OverflowPolicy("Overflow.callerRuns()", false, true, Overflows::runInCaller));

  private final OverflowPolicy policy;

  private Overflow(OverflowPolicy policy) {
    this.policy = policy;
  }

  private Overflow(String description, boolean grows, BiConsumer<Overflows, Runnable> action) {
    this(new OverflowPolicy("Overflow." + description, grows, /* runsInCaller= */ false, action));
  }

  /** Refuses the task with a {@link RejectedExecutionException} that gives the pool's state. */
  public static Overflow abort() {
    return new Overflow(
        "abort()",
        false,
        (pool, task) -> {
          throw pool.abort(task);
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
   * refused. If it is the new task's group that is full or too slow, the dropped task is of that
   * group.
   *
   * <p>A {@link Scheduler} drops only tasks that were submitted with no delay, and never a delayed
   * or periodic one that has come due.
   */
  public static Overflow discardOldest() {
    return new Overflow("discardOldest()", false, Overflows::discardOldest);
  }

  /**
   * Runs the task on the submitting thread, ahead of the queue and without the pool's hooks. It
   * refuses the task if the rate limit or the running limit of its group lets none start.
   */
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
   * ceilings it refuses. It never raises a group's limits, and refuses instead. Such threads retire
   * as soon as they are idle; the capacity stays. Only for a pool from the builder.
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
    Pool pool = ThreadPool.unproxied(given).parts();
    pool.checkSuits(policy);
    pool.overflows().apply(policy, pool.admission().grouped(pool.scope().withContext(task)));
  }

  OverflowPolicy policy() {
    return policy;
  }

  @Override
  public String toString() {
    return policy.description();
  }
}
