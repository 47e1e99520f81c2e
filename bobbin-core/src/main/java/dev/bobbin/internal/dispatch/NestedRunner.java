package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.futures.NestedRuns;
import dev.bobbin.internal.support.StackGuard;
import dev.bobbin.internal.threads.PoolThread;
import dev.bobbin.internal.workers.TaskObserver;
import dev.bobbin.internal.workers.Worker;
import dev.bobbin.internal.workers.WorkerSet;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Runs a task on a thread that is busy with something else: its submitter, or a waiting worker. */
public final class NestedRunner {
  private final Dispatcher dispatcher;
  private final WorkerSet workers;
  private final NestedRuns nestedRuns;
  private final TaskEndListener listener;

  public NestedRunner(Dispatcher dispatcher, NestedRuns nestedRuns, TaskEndListener listener) {
    this.dispatcher = dispatcher;
    this.workers = dispatcher.workers();
    this.nestedRuns = nestedRuns;
    this.listener = listener;
  }

  /** Returns how many tasks the calling thread is running inside its own. */
  public int depth() {
    return nestedRuns.depth();
  }

  /**
   * Runs a task on its submitter, who gets what it throws.
   *
   * @param own the task again, if the claim makes the caller its owner
   * @param claim comes first, and throws if the task may not run
   */
  public void runInCaller(Runnable task, @Nullable PoolTask<?> own, Runnable claim) {
    ClassLoader callers = Thread.currentThread().getContextClassLoader();
    try {
      if (task instanceof NumberedTask || nestedRuns.depth() > 0) {
        runWithOwnInterrupts(task, claim, own);
      } else {
        claim.run();
        task.run();
      }
    } finally {
      PoolThread.useLoader(callers);
    }
  }

  private void runWithOwnInterrupts(Runnable task, Runnable claim, @Nullable PoolTask<?> own) {
    StackGuard.check();
    // So that its timeout or cancel finds it, and not a task around it.
    NestedRuns.Run run = nestedRuns.enter(task);
    try {
      claim.run();
      try {
        task.run();
      } finally {
        if (own != null) {
          own.leave();
        }
      }
    } finally {
      boolean mayBeTheCallers = Thread.interrupted();
      nestedRuns.leave(run);
      if (mayBeTheCallers) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /**
   * Runs a task inside the one that the calling worker is running, if it can claim that task.
   * Returns whether it did.
   *
   * @param own the task again, if the claim makes the caller its owner
   */
  public boolean runInWorker(
      Worker worker, Runnable task, @Nullable PoolTask<?> own, BooleanSupplier claim) {
    Throwable thrown = null;
    ClassLoader outer = Thread.currentThread().getContextClassLoader();
    // Before the claim, as this needs the heap.
    NestedRuns.Run run = nestedRuns.enter(task);
    try {
      if (!claim.getAsBoolean()) {
        return false;
      }
      thrown = run(worker, task, own);
    } finally {
      nestedRuns.leave(run);
      workers.interruptIfStopping();
      PoolThread.useLoader(outer);
    }
    listener.ended(task, thrown);
    return true;
  }

  /** Returns what the task threw. The outer task only submitted it, and must not fail with it. */
  private @Nullable Throwable run(Worker worker, Runnable task, @Nullable PoolTask<?> own) {
    try {
      PoolThread.useLoader(worker.ownLoader());
      workers.interruptIfStopping();
      runAndLeave(task, own);
      return null;
    } catch (Throwable failure) {
      dispatcher.reporter().uncaught(failure);
      return failure;
    }
  }

  private void runAndLeave(Runnable task, @Nullable PoolTask<?> claimed) {
    try {
      TaskObserver observer = workers.observer();
      if (observer == null) {
        task.run();
      } else {
        observer.run(task, claimed == null ? TaskObserver.UNKNOWN : claimed.queuedAt());
      }
    } finally {
      if (claimed != null) {
        claimed.leave();
      }
    }
  }
}
