package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.futures.FutureScope;
import dev.bobbin.internal.futures.Futures;
import dev.bobbin.internal.futures.TaskFuture;
import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.support.StackGuard;
import dev.bobbin.internal.workers.Worker;
import dev.bobbin.internal.workers.WorkerSet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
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
        waitAWhile(future, Math.min(nanos, untilItMayHelp()));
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
      PoolTask<?> first =
          task.queuedAs() instanceof NumberedTask<?> numbered ? numbered.blocker() : task;
      return source.countHelp(
          helper.runInWorker(worker, first, first, () -> source.takeToHelp(first::claimIfReady)));
    }
    // A timer, or a future inside a wrapper, has to be searched for.
    WaitingTask found = future.isClaimed() ? null : search(own, future);
    if (found != null && found.own() instanceof NumberedTask<?> carrier) {
      return help(carrier, worker);
    }
    return found != null
        && source.countHelp(
            helper.runInWorker(
                worker, found.task(), found.own(), () -> source.takeToHelp(found::claim)));
  }

  private static @Nullable WaitingTask search(OwnQueueDispatcher own, TaskFuture<?> future) {
    return future instanceof NumberedTask
        ? null
        : own.waitingTasks()
            .scan(/* withAssigned= */ true)
            .find(queued -> Futures.runs(queued, future));
  }

  /** A worker that has no permit must not sleep for long after it comes back. */
  private long untilItMayHelp() {
    long nanos =
        helper != null && dispatcher instanceof OwnQueueDispatcher own
            ? own.overload().nanosUntilPermit()
            : 0;
    return nanos > 0 ? nanos : Deadline.FOREVER;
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
      if (waitsForItsGroupForEver(self)) {
        waiting.remove(self);
        throw deadlock(
            "a task waits for one whose group is at its running limit, and each running task of that group waits too. Use helpWhileWaiting(), or another group for the inner tasks.");
      }
      return allAreStuck();
    }
  }

  /** Whether each thread that could free a place in the awaited task's group waits for one too. */
  private boolean waitsForItsGroupForEver(Thread self) {
    List<Thread> involved = new ArrayList<>(List.of(self));
    for (int i = 0; i < involved.size(); i++) {
      Thread thread = involved.get(i);
      TaskFuture<?> future = waiting.get(thread);
      List<Thread> blockers =
          future != null
                  && subjectOf(future) instanceof PoolTask<?> task
                  && task.queuedAs() instanceof NumberedTask<?> queued
                  && !queued.hasTimeout()
              ? queued.blocker().groupBlockers()
              : List.of();
      // A helper can run the task in its own place.
      if (blockers.isEmpty()
          || thread.isInterrupted()
          || (helper != null && blockers.contains(thread))) {
        return false;
      }
      blockers.stream().filter(blocker -> !involved.contains(blocker)).forEach(involved::add);
    }
    return true;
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
