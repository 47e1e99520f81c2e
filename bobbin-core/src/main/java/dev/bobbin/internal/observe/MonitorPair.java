package dev.bobbin.internal.observe;

import dev.bobbin.PoolMonitor;
import dev.bobbin.ThreadPool;
import org.jspecify.annotations.Nullable;

/** Two monitors as one. Each call is spelt out, so that it allocates nothing. */
public record MonitorPair(PoolMonitor first, PoolMonitor second) implements PoolMonitor {
  @Override
  public void taskAccepted(ThreadPool pool, Runnable task) {
    try {
      first.taskAccepted(pool, task);
    } finally {
      second.taskAccepted(pool, task);
    }
  }

  @Override
  public void taskRefused(ThreadPool pool, Runnable task) {
    try {
      first.taskRefused(pool, task);
    } finally {
      second.taskRefused(pool, task);
    }
  }

  @Override
  public void taskStarted(ThreadPool pool, Runnable task, long waitNanos) {
    try {
      first.taskStarted(pool, task, waitNanos);
    } finally {
      second.taskStarted(pool, task, waitNanos);
    }
  }

  @Override
  public void taskEnded(
      ThreadPool pool, Runnable task, long waitNanos, long runNanos, @Nullable Throwable failure) {
    try {
      first.taskEnded(pool, task, waitNanos, runNanos, failure);
    } finally {
      second.taskEnded(pool, task, waitNanos, runNanos, failure);
    }
  }

  @Override
  public void threadStarted(ThreadPool pool, Thread thread) {
    try {
      first.threadStarted(pool, thread);
    } finally {
      second.threadStarted(pool, thread);
    }
  }

  @Override
  public void threadEnded(ThreadPool pool, Thread thread) {
    try {
      first.threadEnded(pool, thread);
    } finally {
      second.threadEnded(pool, thread);
    }
  }
}
