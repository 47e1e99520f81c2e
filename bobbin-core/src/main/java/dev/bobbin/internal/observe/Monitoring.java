package dev.bobbin.internal.observe;

import dev.bobbin.PoolMonitor;
import dev.bobbin.ThreadPool;
import dev.bobbin.internal.futures.Futures;
import dev.bobbin.internal.futures.TaskFuture;
import dev.bobbin.internal.support.Throttle;
import dev.bobbin.internal.workers.TaskObserver;
import org.jspecify.annotations.Nullable;

/** Times a pool's tasks for its monitors, and logs what they throw so that the pool is unharmed. */
record Monitoring(ThreadPool pool, PoolMonitor monitor, Throttle failures) implements TaskObserver {
  @Override
  public void accepted(Runnable task) {
    try {
      monitor.taskAccepted(pool, Futures.innermost(task));
    } catch (Throwable thrown) {
      log(thrown);
    }
  }

  @Override
  public void refused(Runnable task) {
    try {
      monitor.taskRefused(pool, Futures.innermost(task));
    } catch (Throwable thrown) {
      log(thrown);
    }
  }

  @Override
  public void run(Runnable task, long queuedAt) {
    if (task instanceof TaskFuture<?> future && future.isDone()) {
      // It was cancelled in the queue, and its times would say nothing.
      task.run();
      return;
    }
    long start = System.nanoTime();
    long waitNanos = queuedAt == UNKNOWN ? 0 : Math.max(0, start - queuedAt);
    started(task, waitNanos);
    Throwable failure = null;
    try {
      task.run();
    } catch (Throwable thrown) {
      failure = thrown;
      throw thrown;
    } finally {
      ended(task, waitNanos, System.nanoTime() - start, failure);
    }
  }

  private void started(Runnable task, long waitNanos) {
    try {
      monitor.taskStarted(pool, Futures.innermost(task), waitNanos);
    } catch (Throwable thrown) {
      log(thrown);
    }
  }

  private void ended(Runnable task, long waitNanos, long runNanos, @Nullable Throwable passedOn) {
    try {
      Throwable failure = passedOn == null ? Futures.failureInside(task) : passedOn;
      monitor.taskEnded(pool, Futures.innermost(task), waitNanos, runNanos, failure);
    } catch (Throwable thrown) {
      log(thrown);
    }
  }

  @Override
  public void threadStarted() {
    try {
      monitor.threadStarted(pool, Thread.currentThread());
    } catch (Throwable thrown) {
      log(thrown);
    }
  }

  @Override
  public void threadEnded() {
    try {
      monitor.threadEnded(pool, Thread.currentThread());
    } catch (Throwable thrown) {
      log(thrown);
    }
  }

  private void log(Throwable thrown) {
    try {
      // On a nearly full stack, a logger's class could fail to initialise, and stay broken.
      if (!(thrown instanceof StackOverflowError)) {
        failures.warn(System.nanoTime(), () -> "has a monitor that threw", thrown);
      }
    } catch (OutOfMemoryError heapFull) {
      // Lose the log message, and not the task.
    }
  }
}
