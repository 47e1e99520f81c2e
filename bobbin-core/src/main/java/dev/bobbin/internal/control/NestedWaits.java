package dev.bobbin.internal.control;

import dev.bobbin.internal.engine.Engine;
import dev.bobbin.internal.engine.OwnQueueEngine;
import dev.bobbin.internal.futures.FutureScope;
import dev.bobbin.internal.futures.Futures;
import dev.bobbin.internal.futures.TaskFuture;
import dev.bobbin.internal.support.Headroom;
import dev.bobbin.internal.workers.Crew;
import dev.bobbin.internal.workers.Watcher;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * How a worker waits, with no time limit, for a task of its own pool. It runs that task itself, if
 * the user chose so. And if its wait leaves no thread for the tasks awaited, it adds one or fails.
 */
public final class NestedWaits implements FutureScope.WorkerWaits {
  // A deadlock can also come about during a wait: a timer comes due, or the pool shrinks.
  private static final long FIRST_LOOK_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
  private static final long RAREST_LOOK_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Engine engine;
  private final Crew crew;
  private final @Nullable ObjLongConsumer<Runnable> helper;

  /** Guarded by its own monitor. */
  private final Map<Thread, TaskFuture<?>> waiting = new HashMap<>();

  /** The helper runs a task inside the current one, and is null unless the user chose that. */
  public NestedWaits(Engine engine, @Nullable ObjLongConsumer<Runnable> helper) {
    this.engine = engine;
    this.crew = engine.crew();
    this.helper = helper;
  }

  @Override
  public boolean await(TaskFuture<?> future) throws InterruptedException {
    if (!callerIsWorker()) {
      return false;
    }
    long nanos = FIRST_LOOK_NANOS;
    while (!future.isDone()) {
      if (Thread.interrupted()) {
        throw new InterruptedException("Interrupted while waiting for a task");
      }
      TaskFuture<?> subject = subjectOf(future);
      checkKey(subject);
      if (!help(subject)) {
        waitAWhile(future, nanos);
        nanos = Math.min(2 * nanos, RAREST_LOOK_NANOS);
      }
    }
    return true;
  }

  @Override
  public boolean callerIsWorker() {
    return crew.currentWorker() != null;
  }

  @Override
  public boolean haveBacklog() {
    return engine instanceof OwnQueueEngine own && own.seemsBacklogged();
  }

  private static TaskFuture<?> subjectOf(TaskFuture<?> awaited) {
    return awaited.carried() instanceof TaskFuture<?> subject ? subject : awaited;
  }

  private void checkKey(TaskFuture<?> future) {
    if (future instanceof ControlledFuture<?> task
        && task.course instanceof KeyedCourse keyed
        && !task.hasTimeout()) {
      Course holder = keyed.awaited();
      if (holder != keyed && holder.runner() == Thread.currentThread()) {
        throw deadlock(
            "a task waits for a later task of its own %s, which cannot start before it ends."
                .formatted(keyed.describeKey()));
      }
    }
  }

  private boolean help(TaskFuture<?> future) {
    if (helper == null || !(engine instanceof OwnQueueEngine own) || own.isPaused()) {
      return false;
    }
    // Each task that is run inside another takes stack, and must not run out of it half taken.
    Headroom.toWake();
    Runnable taken;
    long queuedAt = Watcher.UNKNOWN;
    if (future instanceof LaneFuture<?> task && task.hasPlace()) {
      if (!task.takeFromPlace()) {
        return false;
      }
      taken = task;
      queuedAt = task.leavePlace();
    } else if (future instanceof ControlledFuture<?> task) {
      Course first = task.course.awaited();
      taken = first.takeToHelp() ? first.future() : null;
      queuedAt = taken == null ? queuedAt : first.queuedAt();
    } else {
      taken = future.isClaimed() ? null : own.takeOut(queued -> Futures.runs(queued, future));
    }
    if (taken != null) {
      helper.accept(taken, queuedAt);
      engine.counts().helped.addAndGet(1);
    }
    return taken != null;
  }

  private void waitAWhile(TaskFuture<?> future, long nanos) throws InterruptedException {
    Thread self = Thread.currentThread();
    try {
      // Outside the monitor, as starting a thread calls the user's factory.
      if (joinAndFindAllStuck(self, future) && !engine.startSpareThread()) {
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
    return waiting.size() >= crew.sizeWithStarting()
        && waiting.entrySet().stream()
            .allMatch(
                wait -> !wait.getKey().isInterrupted() && needsAWorker(subjectOf(wait.getValue())));
  }

  /** Whether only a worker that is now waiting could end the future. */
  private boolean needsAWorker(TaskFuture<?> future) {
    if (future.isClaimed()) {
      return waiting.containsKey(future.runner());
    }
    if (future instanceof ControlledFuture<?> task) {
      Course first = task.course.awaited();
      return !task.hasTimeout()
          && (first.isInPool() ? helper == null : waiting.containsKey(first.runner()));
    }
    return helper == null && engine.isQueued(queued -> Futures.runs(queued, future));
  }

  private IllegalStateException deadlock(String why) {
    return new IllegalStateException(engine.reporter().say("is deadlocked: " + why));
  }
}
