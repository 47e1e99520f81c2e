package dev.bobbin.internal.workers;

import dev.bobbin.internal.support.Reporter;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes a pool through its {@link RunState}s. It is a superclass of {@link WorkerSet} and not a
 * field, as both change under one lock, and each task reads both.
 */
public abstract sealed class PoolState permits WorkerSet {
  final ReentrantLock lock = new ReentrantLock();
  final Backlog backlog;
  final Hooks hooks;
  final Reporter reporter;

  private final CountDownLatch terminated = new CountDownLatch(1);
  private volatile RunState state = RunState.RUNNING;
  private volatile boolean takesFollowUps;

  PoolState(Backlog backlog, Hooks hooks, Reporter reporter) {
    this.backlog = backlog;
    this.hooks = hooks;
    this.reporter = reporter;
  }

  public abstract int sizeWithStarting();

  /** Returns the worker that is calling, or null if the caller is not a thread of this pool. */
  public abstract @Nullable Worker currentWorker();

  /** Makes the idle workers read the run state again. Needs the lock. */
  abstract void wakeWorkers();

  abstract void interruptWorkers();

  public final RunState state() {
    return state;
  }

  public final boolean isShutdown() {
    return state != RunState.RUNNING;
  }

  /** Whether shutdown bars the calling thread from submitting. See {@link #takeFollowUps}. */
  public final boolean refusesCaller() {
    return isShutdown() && !(takesFollowUps && !isStopping() && currentWorker() != null);
  }

  public final boolean takesFollowUps() {
    return takesFollowUps;
  }

  /** Sets whether the workers may still submit tasks after shutdown. */
  public final void takeFollowUps(boolean take) {
    takesFollowUps = take;
  }

  public final boolean isStopping() {
    RunState now = state;
    return now != RunState.RUNNING && now != RunState.DRAINING;
  }

  /**
   * Call this after clearing a worker's interrupt. Pairs with {@link #stop}, which sets the state
   * before it interrupts: read before the clearing, the state could be stale and the interrupt
   * lost.
   */
  public final void interruptIfStopping() {
    if (isStopping()) {
      Thread.currentThread().interrupt();
    }
  }

  /** Accepts no more tasks, and has the workers finish the queue. */
  public final void drain() {
    lock.lock();
    try {
      advanceTo(RunState.DRAINING);
      wakeWorkers();
    } finally {
      lock.unlock();
    }
  }

  /** Interrupts the workers, and keeps the pool from ending until the queue has been emptied. */
  public final List<Runnable> stop(Runnable closeQueue, Supplier<List<Runnable>> emptyQueue) {
    lock.lock();
    try {
      advanceTo(RunState.STOPPING);
      // First, so that no task that fails on its interrupt is queued again.
      closeQueue.run();
      interruptWorkers();
      return emptyQueue.get();
    } finally {
      lock.unlock();
    }
  }

  private void advanceTo(RunState target) {
    if (!state.isAtLeast(target)) {
      state = target;
    }
  }

  /**
   * Terminates the pool if it is shut down and has no worker or task left. Call this after removing
   * either.
   */
  public final void tryTerminate() {
    if (!isShutdown()) {
      return;
    }
    lock.lock();
    try {
      if (state.isAtLeast(RunState.ENDING)
          || sizeWithStarting() > 0
          || !(isStopping() || backlog.isDrained())) {
        return;
      }
      state = RunState.ENDING;
    } finally {
      lock.unlock();
    }
    try {
      hooks.terminated();
    } catch (Throwable failure) {
      // If this reached the caller of shutdownNow(), it would lose the tasks being handed back.
      reporter.warn("has a terminated() hook that threw", failure);
    } finally {
      state = RunState.TERMINATED;
      terminated.countDown();
    }
  }

  public final boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
    long nanos = unit.toNanos(timeout);
    return state == RunState.TERMINATED || terminated.await(nanos, TimeUnit.NANOSECONDS);
  }
}
