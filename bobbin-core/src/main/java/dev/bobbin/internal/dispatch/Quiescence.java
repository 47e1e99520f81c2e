package dev.bobbin.internal.dispatch;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Acts when a pool has become empty: it wakes those in {@code awaitIdle}, and after shutdown it
 * closes the queue. That cannot happen sooner if gates may release tasks, or tasks submit
 * follow-ups.
 */
public final class Quiescence {
  private final OwnQueueDispatcher dispatcher;
  private final TaskCount count;
  private final WaitQueue waiters = new WaitQueue();
  private final AtomicLong endingsBegun = new AtomicLong();
  private final AtomicLong endingsDone = new AtomicLong();
  private final AtomicInteger closeDelays = new AtomicInteger();
  private volatile boolean closesWhenEmpty;

  Quiescence(OwnQueueDispatcher dispatcher) {
    this.dispatcher = dispatcher;
    this.count = dispatcher.taskCount();
  }

  /** Call this after a task has left, unless a worker goes straight on to another. */
  void check() {
    waiters.signal();
    closeIfEmpty();
  }

  // Idleness

  /** Returns false if the time ran out first. */
  public boolean awaitIdle(long nanos) throws InterruptedException {
    return isIdle()
        || waiters.pass(nanos, deadline -> waiters.awaitAsFirst(deadline, this::isIdle));
  }

  public boolean isIdle() {
    // In this order, no ending was under way at any time while the tasks were counted.
    long done = endingsDone.get();
    return count.heldAtMost() == 0 && endingsBegun.get() == done;
  }

  /** Whether nothing can run, as far as the pool can tell, but so many tasks that are running. */
  public boolean hasOnly(long running) {
    long done = endingsDone.get();

    long completed = count.completed();
    long active =
        dispatcher.readyQueue().hidesTasks() ? count.taken() - completed : count.runnable();
    boolean hasNoThread =
        running > 0
            && running == dispatcher.workers().size()
            && dispatcher.workers().limits().threadsFor(active) <= running;
    return (active <= running || hasNoThread) && endingsBegun.get() == done;
  }

  boolean isAwaited() {
    return waiters.size() > 0;
  }

  /** Keeps the pool from seeming idle while it removes a task and runs its callbacks. */
  public void beginEnding() {
    endingsBegun.incrementAndGet();
  }

  public void finishEnding() {
    endingsDone.incrementAndGet();
    waiters.signal();
  }

  // Closing

  void closeWhenEmpty() {
    closesWhenEmpty = true;
    closeIfEmpty();
  }

  /** Keeps the pool from terminating between a task's removal and the end of its future. */
  public void delayClose() {
    closeDelays.incrementAndGet();
  }

  public void allowClose() {
    closeDelays.decrementAndGet();
    closeIfEmpty();
  }

  private void closeIfEmpty() {
    if (closesWhenEmpty && !dispatcher.isClosed()) {
      // Every task that has a slot counts as held, so none can be shut out half way.
      ReadyQueue ready = dispatcher.readyQueue();
      long departed = count.departed() - ready.appendedLocally();
      if (closeDelays.get() == 0 && ready.normal().closeUnlessPast(departed)) {
        dispatcher.closeQueue();
        dispatcher.workers().tryTerminate();
      }
    }
  }
}
