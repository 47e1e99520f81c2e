package dev.bobbin.internal.engine;

import dev.bobbin.internal.futures.Futures;
import dev.bobbin.internal.futures.NestedRuns;
import dev.bobbin.internal.support.Headroom;
import dev.bobbin.internal.threads.PoolThread;
import dev.bobbin.internal.workers.Crew;
import dev.bobbin.internal.workers.Limits;
import dev.bobbin.internal.workers.Watcher;
import dev.bobbin.internal.workers.Worker;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** What each of Bobbin's overflow policies does with a task that a running pool has no room for. */
public final class Overflows {
  /** Far below the thousands of frames that a default stack holds, even with deep task bodies. */
  private static final int MOST_NESTED_TASKS = 64;

  private final Engine engine;
  private final Crew crew;
  private final NestedRuns nestedRuns;
  private final BiConsumer<Runnable, @Nullable Throwable> witness;
  private final int firstCapacity;

  /** The witness is told of each task that a worker has run inside another, and what it threw. */
  public Overflows(
      Engine engine, NestedRuns nestedRuns, BiConsumer<Runnable, @Nullable Throwable> witness) {
    this.witness = witness;
    this.nestedRuns = nestedRuns;
    this.engine = engine;
    this.crew = engine.crew;
    this.firstCapacity = crew.limits().capacity();
  }

  public RejectedExecutionException abort() {
    return refusal("Raise queueCapacity or use whenFull(Overflow.block()).");
  }

  public void discard(Runnable task) {
    if (!Futures.isDroppable(task)) {
      throw refusal("Discarding a CompletableFuture stage would leave it incomplete for ever.");
    }
    engine.drop(task);
  }

  public void discardOldest(Runnable task) {
    if (!engine.offerInPlaceOfOldest(task, /* spareStages= */ true)) {
      throw refusal("No queued task can be discarded in its place.");
    }
  }

  public void runInCaller(Runnable task) {
    ClassLoader callers = Thread.currentThread().getContextClassLoader();
    try {
      if (task instanceof Routed || nestedRuns.depth() > 0) {
        runWithOwnInterrupts(task);
      } else {
        task.run();
      }
    } finally {
      PoolThread.useLoader(callers);
    }
  }

  private void runWithOwnInterrupts(Runnable task) {
    Headroom.toWake();
    // So that its timeout or cancel finds it, and not a task around it.
    nestedRuns.enter(task);
    try {
      task.run();
    } finally {
      boolean mayBeTheCallers = Thread.interrupted();
      nestedRuns.leave();
      if (mayBeTheCallers) {
        Thread.currentThread().interrupt();
      }
    }
  }

  public void block(Runnable task, long nanos) {
    if (crew.currentWorker() != null) {
      runInsteadOfBlocking(task);
      return;
    }
    try {
      if (!engine.offer(task, nanos)) {
        throw refusal("No room came up within " + Duration.ofNanos(nanos) + ".");
      }
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
      throw engine.reporter.refusal("its submitter was interrupted while blocked.", interrupt);
    }
  }

  /** If every worker waited for room, nobody would be left to make any. */
  private void runInsteadOfBlocking(Runnable task) {
    if (crew.limits().max() == 1) {
      throw refusal(
          "Its only thread cannot wait for room, nor run the task out of order."
              + " Raise queueCapacity.");
    }
    if (nestedRuns.depth() >= MOST_NESTED_TASKS) {
      throw refusal(
          "Its own thread cannot wait for room, and already runs %s tasks inside one another."
                  .formatted(MOST_NESTED_TASKS)
              + " Raise queueCapacity.");
    }
    if (task instanceof Routed routed) {
      routed.claimTurn();
    }
    engine.tellRefused(task);
    runNested(task, Watcher.UNKNOWN);
  }

  /** Runs a task inside the one that the calling worker is running. */
  public void runNested(Runnable task, long queuedAt) {
    Throwable thrown = null;
    Worker worker = Objects.requireNonNull(crew.currentWorker());
    ClassLoader outer = Thread.currentThread().getContextClassLoader();
    nestedRuns.enter(task);
    try {
      PoolThread.useLoader(worker.ownLoader());
      crew.interruptIfStopping();
      Watcher watcher = crew.watcher();
      if (watcher == null) {
        task.run();
      } else {
        watcher.run(task, queuedAt);
      }
    } catch (Throwable failure) {
      // The outer task only submitted it, and must not fail with it.
      thrown = failure;
      engine.reporter.uncaught(failure);
    } finally {
      nestedRuns.leave();
      crew.interruptIfStopping();
      PoolThread.useLoader(outer);
    }
    witness.accept(task, thrown);
  }

  /** Returns the queue ceiling of a grow policy that was given none. */
  public int defaultQueueCeiling() {
    return (int) Math.min(Integer.MAX_VALUE, Math.max(1_000_000, 10L * firstCapacity));
  }

  public void grow(Runnable task, int threadCeiling, int queueCeiling) {
    while (true) {
      Limits full = crew.limits();
      if (engine.offer(task)) {
        return;
      }
      Limits grown = grown(full, threadCeiling, queueCeiling);
      if (crew.refusesCaller() || grown.equals(full)) {
        throw refusal(
            "It has grown to its ceilings of %s threads and %s tasks."
                .formatted(threadCeiling, queueCeiling));
      }
      // Submitters that found the same pool full grow it once between them.
      engine.changeLimits(now -> now.equals(full) ? grown : now);
    }
  }

  private static Limits grown(Limits full, int threadCeiling, int queueCeiling) {
    int capacity = full.capacity();
    int step = Math.min(Math.max(1, capacity / 10), Math.max(0, queueCeiling - capacity));
    int extra = full.extra() + (full.ceiling() < threadCeiling ? 1 : 0);
    return full.withCapacity(capacity + step).withExtra(extra);
  }

  private RejectedExecutionException refusal(String advice) {
    if (crew.refusesCaller()) {
      return engine.shutDownRefusal();
    }
    return engine.reporter.refusal(engine.describeFull() + ". " + advice, null);
  }
}
