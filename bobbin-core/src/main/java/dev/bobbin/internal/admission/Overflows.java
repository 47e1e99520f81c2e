package dev.bobbin.internal.admission;

import dev.bobbin.internal.dispatch.Dispatcher;
import dev.bobbin.internal.dispatch.NestedRunner;
import dev.bobbin.internal.dispatch.NumberedTask;
import dev.bobbin.internal.dispatch.OwnQueueDispatcher;
import dev.bobbin.internal.dispatch.PoolTask;
import dev.bobbin.internal.dispatch.UserQueueDispatcher;
import dev.bobbin.internal.futures.Futures;
import dev.bobbin.internal.support.StackGuard;
import dev.bobbin.internal.workers.Limits;
import dev.bobbin.internal.workers.Worker;
import dev.bobbin.internal.workers.WorkerSet;
import java.time.Duration;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What each overflow policy does with a task that a running pool has no room for. */
public final class Overflows {
  /** Far below the thousands of frames that a default stack holds, even with deep task bodies. */
  private static final int MOST_NESTED_TASKS = 64;

  private final Dispatcher dispatcher;
  private final WorkerSet workers;
  private final NestedRunner runner;
  private final int firstCapacity;

  /** Each accepts a task in place of the oldest, and returns false if there is none to drop. */
  private final Predicate<Runnable> evictingAny;

  private final Predicate<Runnable> evictingNoStage;

  /** Set before the first task. */
  private Predicate<Runnable> mayEvict = task -> true;

  public Overflows(Dispatcher dispatcher, NestedRunner runner) {
    this.dispatcher = dispatcher;
    this.workers = dispatcher.workers();
    this.runner = runner;
    this.firstCapacity = workers.limits().capacity();
    if (dispatcher instanceof OwnQueueDispatcher own) {
      evictingAny = new Eviction(own, this::isEvictable)::offer;
      evictingNoStage =
          new Eviction(own, task -> isEvictable(task) && Futures.isDroppable(task))::offer;
    } else {
      UserQueueEviction eviction = new UserQueueEviction((UserQueueDispatcher) dispatcher);
      evictingAny = task -> eviction.offer(task, /* sparesStages= */ false);
      evictingNoStage = task -> eviction.offer(task, /* sparesStages= */ true);
    }
  }

  private boolean isEvictable(Runnable task) {
    return !(task instanceof PoolTask<?> own && own.wasTimer()) && mayEvict.test(task);
  }

  /** Keeps every policy from evicting other tasks than these. */
  public void evictOnly(Predicate<Runnable> evictable) {
    mayEvict = evictable;
  }

  public void apply(OverflowPolicy policy, Runnable task) {
    if (workers.refusesCaller()) {
      throw dispatcher.shutDownRefusal();
    }
    policy.action().accept(this, task);
  }

  /**
   * Does what one of the JDK's policies would, but cancels the futures that it drops. They are
   * known by exact class, since a subclass may do anything with the task.
   *
   * @return false, having done nothing, if the handler itself should be called
   */
  boolean standInForJdkPolicy(RejectedExecutionHandler handler, Runnable task) {
    Class<?> policy = handler.getClass();
    if (policy == ThreadPoolExecutor.DiscardPolicy.class) {
      dispatcher.drop(task);
    } else if (policy == ThreadPoolExecutor.DiscardOldestPolicy.class) {
      // With nothing queued, the new task is itself the oldest.
      if (!evictingAny.test(task)) {
        dispatcher.drop(task);
      }
    } else if (policy != ThreadPoolExecutor.CallerRunsPolicy.class) {
      return false;
    } else if (workers.refusesCaller()) {
      dispatcher.drop(task);
    } else {
      dispatcher.noteRunInCaller(task);
      runInCaller(task);
    }
    return true;
  }

  public RejectedExecutionException abort(Runnable task) {
    String overload = whyOverloaded(task);
    return refusal(
        overload,
        overload == null
            ? "Raise queueCapacity or use whenFull(Overflow.block())."
            : "Try again later, or use whenFull(Overflow.block()).");
  }

  public void discard(Runnable task) {
    if (!Futures.isDroppable(task)) {
      throw refusal(
          task, "Discarding a CompletableFuture stage would leave it incomplete for ever.");
    }
    dispatcher.drop(task);
  }

  public void discardOldest(Runnable task) {
    if (!evictingNoStage.test(task)) {
      throw refusal(task, "No queued task can be discarded in its place.");
    }
  }

  public void runInCaller(Runnable task) {
    NumberedTask<?> own = asOutside(task);
    runner.runInCaller(
        task,
        own,
        () -> {
          try {
            claim(task, own);
          } catch (RejectedExecutionException refusal) {
            // It has been counted as run in its caller.
            dispatcher.counts().recent.refused(System.nanoTime());
            throw refusal;
          }
        });
  }

  private static @Nullable NumberedTask<?> asOutside(Runnable task) {
    return task instanceof NumberedTask<?> own && own.isOutside() && !own.isDone() ? own : null;
  }

  /**
   * Gets a task that its submitter is to run a permit, its key and a place in its group; or refuses
   * it.
   */
  private void claim(Runnable task, @Nullable NumberedTask<?> own) {

    if (dispatcher instanceof OwnQueueDispatcher pool
        && !pool.overload().startAfter(own == null ? () -> {} : own::acquire)) {
      throw refusal(task, "Its caller may not run it, as the rate limit lets no task start now.");
    }
  }

  public void block(Runnable task, long nanos) {
    Worker worker = workers.currentWorker();
    if (worker != null) {
      runInsteadOfBlocking(worker, task);
      return;
    }
    try {
      if (!dispatcher.offer(task, nanos)) {
        throw refusal(task, "No room came up within " + Duration.ofNanos(nanos) + ".");
      }
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
      throw dispatcher
          .reporter()
          .refusal("its submitter was interrupted while blocked.", interrupt);
    }
  }

  /** If every worker waited for room, nobody would be left to make any. */
  private void runInsteadOfBlocking(Worker worker, Runnable task) {
    if (workers.limits().max() == 1) {
      throw refusal(
          task,
          "Its only thread cannot wait for room, nor run the task out of order."
              + " Raise queueCapacity.");
    }
    if (runner.depth() >= MOST_NESTED_TASKS) {
      throw refusal(
          task,
          "Its own thread cannot wait for room, and already runs %s tasks inside one another."
                  .formatted(MOST_NESTED_TASKS)
              + " Raise queueCapacity.");
    }
    StackGuard.check();
    NumberedTask<?> own = asOutside(task);
    runner.runInWorker(
        worker,
        task,
        own,
        () -> {
          claim(task, own);
          dispatcher.noteRunInCaller(task);
          return true;
        });
  }

  /** Returns the queue ceiling of a grow policy that was given none. */
  public int defaultQueueCeiling() {
    return (int) Math.min(Integer.MAX_VALUE, Math.max(1_000_000, 10L * firstCapacity));
  }

  public void grow(Runnable task, int threadCeiling, int queueCeiling) {
    while (true) {
      Limits full = workers.limits();
      if (dispatcher.offer(task)) {
        return;
      }
      String overload = whyOverloaded(task);
      if (overload != null) {
        growForOverload(task, overload, full, threadCeiling);
        return;
      }
      Limits grown = grown(full, threadCeiling, queueCeiling);
      if (workers.refusesCaller() || grown.equals(full)) {
        throw refusal(
            task,
            "It has grown to its ceilings of %s threads and %s tasks."
                .formatted(threadCeiling, queueCeiling));
      }
      // Submitters that found the same pool full grow it once between them.
      dispatcher.changeLimits(now -> now.equals(full) ? grown : now);
    }
  }

  /**
   * A longer queue would not help here. One more thread does, unless a limit holds the task back.
   */
  private void growForOverload(Runnable task, String overload, Limits full, int threadCeiling) {
    OwnQueueDispatcher own = (OwnQueueDispatcher) dispatcher;
    if (full.ceiling() < threadCeiling
        && own.overload().needsEveryThread()
        && !own.overload().foundGroupFull(task)) {
      dispatcher.changeLimits(now -> now.equals(full) ? full.withExtra(full.extra() + 1) : now);
      if (own.offerIfRoom(task)) {
        return;
      }
    }
    throw refusal(overload, "It can grow no further, or more threads would not help.");
  }

  private static Limits grown(Limits full, int threadCeiling, int queueCeiling) {
    int capacity = full.capacity();
    int step = Math.min(Math.max(1, capacity / 10), Math.max(0, queueCeiling - capacity));
    int extra = full.extra() + (full.ceiling() < threadCeiling ? 1 : 0);
    return full.withCapacity(capacity + step).withExtra(extra);
  }

  private @Nullable String whyOverloaded(Runnable task) {
    return dispatcher instanceof OwnQueueDispatcher own ? own.overload().whyOverloaded(task) : null;
  }

  private RejectedExecutionException refusal(Runnable task, String advice) {
    return refusal(whyOverloaded(task), advice);
  }

  /** The cause is null if it is that the queue is full. */
  private RejectedExecutionException refusal(@Nullable String cause, String advice) {
    return workers.refusesCaller()
        ? dispatcher.shutDownRefusal()
        : dispatcher
            .reporter()
            .refusal((cause == null ? dispatcher.describeFull() : cause) + ". " + advice, null);
  }
}
