package dev.bobbin.internal.workers;

import dev.bobbin.internal.support.Reporter;
import dev.bobbin.internal.threads.PoolThread;
import java.lang.ref.WeakReference;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The body of a pool thread: it takes tasks and runs them, and survives whatever they throw. */
public final class Worker implements Runnable {
  /** Keeps a user's queue that always throws from costing a whole core. */
  private static final long PAUSE_AFTER_QUEUE_FAILURE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  private final WorkerSet workers;
  private final Hooks hooks;
  private final Reporter reporter;
  private final Backlog backlog;
  private final TaskSource source;
  private final CurrentTask current = new CurrentTask();
  private @Nullable Runnable firstTask;
  private @Nullable WeakReference<@Nullable ClassLoader> ownLoader;

  // Guarded by the WorkerSet's lock.
  boolean isStarting = true;
  int indexInList;

  Worker(
      WorkerSet workers,
      Backlog backlog,
      Hooks hooks,
      Reporter reporter,
      @Nullable Runnable firstTask) {
    this.workers = workers;
    this.hooks = hooks;
    this.reporter = reporter;
    this.firstTask = firstTask;
    this.backlog = backlog;
    this.source = backlog.newTaskSource();
  }

  boolean belongsTo(WorkerSet set) {
    return workers.equals(set);
  }

  public TaskSource source() {
    return source;
  }

  /** Returns the task that it is running, as it was queued. Any thread may call this. */
  public @Nullable Runnable currentTask() {
    return current.get();
  }

  @Override
  public void run() {
    if (!workers.register(this)) {
      return;
    }
    try {
      TaskObserver observer = workers.observer();
      if (observer != null) {
        observer.threadStarted();
      }
      noteOwnLoader();
      boolean needed = true;
      while (needed) {
        needed = runNextTask();
      }
    } finally {
      // Before the removal, so that the pool cannot terminate until the observer has been told.
      TaskObserver observer = workers.observer();
      if (observer != null) {
        observer.threadEnded();
      }
      workers.remove(this);
      // An interrupt that was meant for a task must not reach the terminated() hook.
      Thread.interrupted();
      tryTerminate();
    }
  }

  /** Retries if a user's queue throws: this worker may be the last, and nobody else would try. */
  private void tryTerminate() {
    while (true) {
      try {
        workers.tryTerminate();
        return;
      } catch (Throwable queueFailure) {
        pauseAfter(queueFailure);
      }
    }
  }

  private void pauseAfter(Throwable queueFailure) {
    reporter.uncaught(queueFailure);
    Thread.interrupted();
    LockSupport.parkNanos(PAUSE_AFTER_QUEUE_FAILURE_NANOS);
  }

  /** A method of its own, so that no frame holds the last task while the worker waits. */
  private boolean runNextTask() {
    Runnable task = firstTask;
    boolean wasQueued = task == null;
    if (task != null) {
      firstTask = null;
    } else {
      try {
        task = source.next();
      } catch (Throwable queueFailure) {
        pauseAfter(queueFailure);
        return true;
      }
    }
    if (task == null) {
      return false;
    }
    do {
      task = run(task, wasQueued);
    } while (task != null);
    return true;
  }

  /** Runs a task. Returns the next one, if {@link TaskSource#taskEnded} hands one over. */
  private @Nullable Runnable run(Runnable task, boolean wasQueued) {
    Thread.interrupted();
    workers.interruptIfStopping();
    ClassLoader own = Thread.currentThread().getContextClassLoader();
    try {
      runBetweenHooks(task, wasQueued);
    } catch (Throwable failure) {
      reporter.uncaught(failure);
    }
    try {
      return source.taskEnded(task);
    } catch (Throwable failure) {
      reporter.uncaught(failure);
      return null;
    } finally {
      PoolThread.useLoader(own);
    }
  }

  private void noteOwnLoader() {
    try {
      ownLoader = new WeakReference<>(Thread.currentThread().getContextClassLoader());
    } catch (OutOfMemoryError heapFull) {
      // Carry on without it. A nested task will then see the outer task's loader.
    }
  }

  /** Returns the context class loader that each of its tasks starts with. */
  public @Nullable ClassLoader ownLoader() {
    return ownLoader == null ? Thread.currentThread().getContextClassLoader() : ownLoader.get();
  }

  private long queuedAt(Runnable task) {
    try {
      return source.queuedAt(task);
    } catch (OutOfMemoryError heapFull) {
      return TaskObserver.UNKNOWN;
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private void runBetweenHooks(Runnable task, boolean wasQueued) {
    try {
      hooks.beforeExecute(Thread.currentThread(), task);
    } catch (Throwable veto) {
      reporter.uncaught(veto);
      backlog.drop(task);
      return;
    }
    Throwable failure = null;
    current.set(task);
    try {
      TaskObserver observer = workers.observer();
      if (observer == null) {
        task.run();
      } else {
        observer.run(task, wasQueued ? queuedAt(task) : TaskObserver.UNKNOWN);
      }
    } catch (Throwable thrown) {
      failure = thrown;
    }
    current.clear();
    try {
      hooks.afterExecute(task, failure);
    } catch (Throwable hookFailure) {
      if (hookFailure != failure) {
        reporter.uncaught(hookFailure);
      }
    }
    if (failure != null) {
      reporter.uncaught(failure);
    }
  }
}
