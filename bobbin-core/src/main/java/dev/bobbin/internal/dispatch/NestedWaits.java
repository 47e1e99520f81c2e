package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.futures.FutureScope;
import dev.bobbin.internal.futures.Futures;
import dev.bobbin.internal.futures.TaskFuture;
import dev.bobbin.internal.support.StackGuard;
import dev.bobbin.internal.workers.TaskObserver;
import dev.bobbin.internal.workers.Worker;
import dev.bobbin.internal.workers.WorkerSet;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * How a worker waits, with no time limit, for a task of its own pool. It runs that task itself, if
 * the user chose so. And if its wait leaves no thread for the tasks awaited, it adds one or fails.
 */
public final class NestedWaits implements FutureScope.WorkerWaits {
  // A deadlock can also come about during a wait: a timer comes due, or the pool shrinks.
  private static final long FIRST_CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
  private static final long RAREST_CHECK_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Dispatcher dispatcher;
  private final WorkerSet workers;
  private final @Nullable NestedRunner helper;

  /** Guarded by its own monitor. */
  private final Map<Thread, TaskFuture<?>> waiting = new HashMap<>();

  /** The helper is null unless the user chose that waiting workers help. */
  public NestedWaits(Dispatcher dispatcher, @Nullable NestedRunner helper) {
    this.dispatcher = dispatcher;
    this.workers = dispatcher.workers();
    this.helper = helper;
  }

  boolean helps() {
    return helper != null;
  }

  @Override
  public boolean await(TaskFuture<?> future) throws InterruptedException {
    Worker worker = workers.currentWorker();
    if (worker == null) {
      return false;
    }
    long nanos = FIRST_CHECK_NANOS;
    while (!future.isDone()) {
      if (Thread.interrupted()) {
        throw new InterruptedException("Interrupted while waiting for a task");
      }
      TaskFuture<?> subject = subjectOf(future);
      checkKey(subject);
      if (!help(subject, worker)) {
        waitAWhile(future, nanos);
        nanos = Math.min(2 * nanos, RAREST_CHECK_NANOS);
      }
    }
    return true;
  }

  @Override
  public boolean callerIsWorker() {
    return workers.currentWorker() != null;
  }

  @Override
  public boolean haveBacklog() {
    return dispatcher instanceof OwnQueueDispatcher own && own.seemsBacklogged();
  }

  private static TaskFuture<?> subjectOf(TaskFuture<?> awaited) {
    return awaited.carried() instanceof TaskFuture<?> subject ? subject : awaited;
  }

  @SuppressWarnings("ReferenceEquality")
  private void checkKey(TaskFuture<?> future) {
    if (future instanceof NumberedTask<?> task && !task.hasTimeout()) {
      NumberedTask<?> blocker = task.blocker();
      if (blocker != task && blocker.owner() == Thread.currentThread()) {
        throw deadlock(
            "a task waits for a later task of its own %s, which cannot start before it ends."
                .formatted(task.describeKey()));
      }
    }
  }

  // Helping

  private boolean help(TaskFuture<?> future, Worker worker) {
    if (helper == null || !(dispatcher instanceof OwnQueueDispatcher own) || own.isPaused()) {
      return false;
    }
    // Each task that is run inside another takes stack, and must not run out of it half taken.
    StackGuard.check();
    OwnQueueSource source = (OwnQueueSource) worker.source();
    if (future instanceof PoolTask<?> task && task.isQueued()) {
      PoolTask<?> first = task instanceof NumberedTask<?> numbered ? numbered.blocker() : task;
      if (!first.claimIfReady()) {
        return false;
      }
      source.tookToHelp();
      helper.runInWorker(worker, first, first, first.queuedAt());
    } else {
      // A timer, or a future inside a wrapper, has to be searched for.
      Runnable taken = future.isClaimed() ? null : takeOut(own, future);
      if (taken == null) {
        return false;
      }
      helper.runInWorker(worker, taken, null, TaskObserver.UNKNOWN);
    }
    source.countHelped();
    return true;
  }

  private static @Nullable Runnable takeOut(OwnQueueDispatcher own, TaskFuture<?> future) {
    return future instanceof NumberedTask
        ? null
        : own.waitingTasks()
            .scan(/* withAssigned= */ true)
            .removeNext(queued -> Futures.runs(queued, future));
  }

  // Deadlock

  private void waitAWhile(TaskFuture<?> future, long nanos) throws InterruptedException {
    Thread self = Thread.currentThread();
    try {
      // Outside the monitor, as starting a thread calls the user's factory.
      if (joinAndFindAllStuck(self, future) && !dispatcher.startSpareThread()) {
        failIfStillStuck(self);
      }
      future.awaitEnd(nanos);
    } finally {
      synchronized (waiting) {
        waiting.remove(self);
      }
    }
  }

  private boolean joinAndFindAllStuck(Thread self, TaskFuture<?> future) {
    synchronized (waiting) {
      waiting.put(self, future);
      return allAreStuck();
    }
  }

  private void failIfStillStuck(Thread self) {
    int threads;
    synchronized (waiting) {
      if (!allAreStuck()) {
        return;
      }
      // In the same step, so that one wait fails and not several.
      threads = waiting.size();
      waiting.remove(self);
    }
    throw deadlock(
        "each of its %s threads waits for a task of the same pool, and none can be added."
                .formatted(threads)
            + " Use helpWhileWaiting(), more threads, or another pool for the inner tasks.");
  }

  private boolean allAreStuck() {
    return waiting.size() >= workers.sizeWithStarting()
        && waiting.entrySet().stream()
            .allMatch(
                wait -> !wait.getKey().isInterrupted() && needsAWorker(subjectOf(wait.getValue())));
  }

  /** Whether only a worker that is now waiting could end the future. */
  private boolean needsAWorker(TaskFuture<?> future) {
    if (future.isClaimed()) {
      return waiting.containsKey(future.runner());
    }
    if (future instanceof NumberedTask<?> task) {
      NumberedTask<?> first = task.blocker();
      return !task.hasTimeout()
          && (first.isQueued() ? helper == null : waiting.containsKey(first.owner()));
    }
    return helper == null
        && ((future instanceof PoolTask<?> task && task.isQueued())
            || dispatcher.isQueued(queued -> Futures.runs(queued, future)));
  }

  private IllegalStateException deadlock(String why) {
    return new IllegalStateException(dispatcher.reporter().say("is deadlocked: " + why));
  }
}
