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

  private final Crew crew;
  private final Hooks hooks;
  private final Reporter reporter;
  private final Backlog backlog;
  private final Feed feed;
  private final CurrentTask current = new CurrentTask();
  private @Nullable Runnable firstTask;
  private @Nullable WeakReference<@Nullable ClassLoader> ownLoader;

  // Guarded by the lock of the crew.
  boolean isStarting = true;
  int placeInRoster;

  Worker(Crew crew, Backlog backlog, Hooks hooks, Reporter reporter, @Nullable Runnable firstTask) {
    this.crew = crew;
    this.hooks = hooks;
    this.reporter = reporter;
    this.firstTask = firstTask;
    this.backlog = backlog;
    this.feed = backlog.openFeed();
  }

  public Feed feed() {
    return feed;
  }

  /** Returns the task that it is running, as it was queued. Any thread may call this. */
  public @Nullable Runnable currentTask() {
    return current.get();
  }

  @Override
  public void run() {
    if (!crew.reportForDuty(this)) {
      return;
    }
    try {
      Watcher watcher = crew.watcher();
      if (watcher != null) {
        watcher.threadStarted();
      }
      noteOwnLoader();
      boolean employed = true;
      while (employed) {
        employed = runNextTask();
      }
    } finally {
      // First, so that the pool does not end before it.
      Watcher watcher = crew.watcher();
      if (watcher != null) {
        watcher.threadEnded();
      }
      crew.dismiss(this);
      // An interrupt that was meant for a task must not reach the terminated() hook.
      Thread.interrupted();
      tryTerminate();
    }
  }

  /** Insists, as this worker may be the last, and then nobody else would try. */
  private void tryTerminate() {
    while (true) {
      try {
        crew.tryTerminate();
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
        task = feed.next();
      } catch (Throwable queueFailure) {
        pauseAfter(queueFailure);
        return true;
      }
    }
    if (task == null) {
      return false;
    }
    Thread.interrupted();
    crew.interruptIfStopping();
    ClassLoader own = Thread.currentThread().getContextClassLoader();
    try {
      runBetweenHooks(task, wasQueued);
    } catch (Throwable failure) {
      reporter.uncaught(failure);
    } finally {
      feed.taskEnded();
      PoolThread.useLoader(own);
    }
    return true;
  }

  private void noteOwnLoader() {
    try {
      ownLoader = new WeakReference<>(Thread.currentThread().getContextClassLoader());
    } catch (OutOfMemoryError heapFull) {
      // The tasks matter more. One that it runs inside another will see that one's loader.
    }
  }

  /** Returns the context class loader that each of its tasks starts with. */
  public @Nullable ClassLoader ownLoader() {
    return ownLoader == null ? Thread.currentThread().getContextClassLoader() : ownLoader.get();
  }

  private long queuedAt(Runnable task) {
    try {
      return feed.queuedAt(task);
    } catch (OutOfMemoryError heapFull) {
      return Watcher.UNKNOWN;
    }
  }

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
      Watcher watcher = crew.watcher();
      if (watcher == null) {
        task.run();
      } else {
        watcher.run(task, wasQueued ? queuedAt(task) : Watcher.UNKNOWN);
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
