package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.futures.NestedRuns;
import dev.bobbin.internal.support.StackGuard;
import dev.bobbin.internal.threads.PoolThread;
import dev.bobbin.internal.workers.TaskObserver;
import dev.bobbin.internal.workers.Worker;
import dev.bobbin.internal.workers.WorkerSet;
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

  /** Runs a task on its submitter, who gets what it throws. */
  public void runInCaller(Runnable task) {
    ClassLoader callers = Thread.currentThread().getContextClassLoader();
    try {
      if (task instanceof NumberedTask || nestedRuns.depth() > 0) {
        runWithOwnInterrupts(task);
      } else {
        task.run();
      }
    } finally {
      PoolThread.useLoader(callers);
    }
  }

  private void runWithOwnInterrupts(Runnable task) {
    StackGuard.check();
    // So that its timeout or cancel finds it, and not a task around it.
    NestedRuns.Run run = nestedRuns.enter(task);
    try {
      task.run();
    } finally {
      boolean mayBeTheCallers = Thread.interrupted();
      nestedRuns.leave(run);
      if (mayBeTheCallers) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /**
   * Runs a task inside the one that the calling worker is running.
   *
   * @param claimed the task again, if the caller has claimed it and this method is to give it up
   */
  public void runInWorker(
      Worker worker, Runnable task, @Nullable PoolTask<?> claimed, long queuedAt) {
    Throwable thrown = null;

    ClassLoader outer = Thread.currentThread().getContextClassLoader();
    NestedRuns.Run run = nestedRuns.enter(task);
    try {
      PoolThread.useLoader(worker.ownLoader());
      workers.interruptIfStopping();
      run(task, claimed, queuedAt);
    } catch (Throwable failure) {
      // The outer task only submitted it, and must not fail with it.
      thrown = failure;
      dispatcher.reporter().uncaught(failure);
    } finally {
      nestedRuns.leave(run);
      workers.interruptIfStopping();
      PoolThread.useLoader(outer);
    }
    listener.ended(task, thrown);
  }

  private void run(Runnable task, @Nullable PoolTask<?> claimed, long queuedAt) {
    try {
      TaskObserver observer = workers.observer();
      if (observer == null) {
        task.run();
      } else {
        observer.run(task, queuedAt);
      }
    } finally {
      if (claimed != null) {
        claimed.leave();
      }
    }
  }
}
