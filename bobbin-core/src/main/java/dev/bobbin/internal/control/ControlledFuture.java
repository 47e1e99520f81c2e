package dev.bobbin.internal.control;

import dev.bobbin.internal.engine.LateClose;
import dev.bobbin.internal.engine.OwnQueueEngine;
import dev.bobbin.internal.engine.Routed;
import dev.bobbin.internal.futures.TaskFuture;
import dev.bobbin.internal.queue.Place;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A task with a key or {@link Rules}. It keeps the overall timeout, and ties the other mechanisms
 * to its future: the {@link Course} and, if needed, the {@link Attempts}.
 */
public class ControlledFuture<T extends @Nullable Object> extends TaskFuture<T> implements Routed {
  final Course course;

  private final @Nullable Attempts attempts;
  private volatile @Nullable Timeout timeout;

  protected ControlledFuture(
      Controls controls, Rules rules, @Nullable Object key, Callable<T> body) {
    this(Course.of(controls, rules, key), body);
  }

  private ControlledFuture(Course course, Callable<T> body) {
    this(course, course.rules.watchesAttempts() ? new Attempts(course) : null, body);
  }

  @SuppressWarnings("this-escape") // The course only keeps the reference.
  private ControlledFuture(Course course, @Nullable Attempts attempts, Callable<T> body) {
    super(course.controls.scope, attempts == null ? body : attempts.limited(body));
    this.course = course;
    this.attempts = attempts;
    course.belongTo(this);
  }

  // The overall timeout

  /** Call this just before submitting it, and {@link #stopClock} if it is refused. */
  public final void startClock() {
    if (course.rules.timeoutNanos() > 0) {
      long nanos = course.rules.timeoutNanos();
      timeout = course.controls.alarms.setTimeout(nanos, () -> expire(nanos));
    }
  }

  /** Returns false if it is too late: the task has timed out, or is about to. */
  public final boolean stopClock() {
    Timeout alarm = timeout;
    return alarm == null || alarm.cancel();
  }

  public final boolean hasTimeout() {
    return timeout != null;
  }

  private void expire(long nanos) {
    String stage = runner() != null ? "while it ran" : "while it waited";
    TimeoutException failure =
        new TimeoutException(
            scope()
                .reporter
                .say(
                    "ended a task at its timeout of %s, %s."
                        .formatted(Duration.ofNanos(nanos), stage)));
    timeOut(attempts == null ? failure : failure.initCause(attempts.lastFailure()));
  }

  final void timeOut(Throwable failure) {
    fail(failure, scope().counts.timedOut);
  }

  final void fail(Throwable failure) {
    fail(failure, scope().counts.failed);
  }

  /** Fails it from outside. Whoever learns of that finds its place free. */
  private void fail(Throwable failure, AtomicLong count) {
    course.engine.idleWatch.beginEnding();
    try {
      while (!isDone()) {
        try {
          takeOutAndFail(failure, count);
        } catch (OutOfMemoryError heapFull) {
          Course.waitForHeap();
        }
      }
    } finally {
      course.engine.idleWatch.finishEnding();
    }
  }

  private void takeOutAndFail(Throwable failure, AtomicLong count) {
    LateClose close = course.engine.lateClose;
    // Before its callbacks, as one of them may wait for the pool to end.
    Runnable letClose = close::release;
    close.hold();
    try {
      course.takeOut();
    } finally {
      failFromOutside(failure, count, letClose);
    }
  }

  // Running

  @Override
  public final void run() {
    if (begin()) {
      boolean aside = false;
      try {
        while (attempt() && attempts != null) {
          aside = attempts.backOff();
          if (aside || !attempts.backOffHere()) {
            break;
          }
        }
      } finally {
        if (!aside) {
          end();
        }
      }
    }
  }

  private void end() {
    try {
      // Whoever ended it between two attempts may be halting the key, which must not pass first.
      if (!hasSucceeded()) {
        course.haltKey();
      }
    } finally {
      course.leave(true);
      stopClock();
    }
  }

  private boolean begin() {
    try {
      return course.begin();
    } catch (RejectedExecutionException outOfTurn) {
      if (!course.wasTakenOut()) {
        throw outOfTurn;
      }
      // It was removed or handed back, and has no submitter left to be refused.
      fail(outOfTurn);
      return false;
    }
  }

  /** Returns whether there is to be another. */
  private boolean attempt() {
    Timeout alarm = timeout;
    // The alarm may be late, and a task must not start after its timeout.
    if (alarm != null && alarm.nanosLeft() <= 0) {
      expire(course.rules.timeoutNanos());
    }
    if (isDone()) {
      course.haltKey();
      return false;
    }
    if (attempts != null) {
      attempts.begin();
    }
    boolean again = runBody(/* again= */ false);
    if (isDone() && !hasSucceeded()) {
      course.haltKey();
      if (wasFailedFromOutside()) {
        // The runner may be the task's submitter, who is owed no interrupt.
        Thread.interrupted();
      }
    }
    return again;
  }

  @Override
  protected final boolean triesAgain(Throwable failure) {
    return attempts != null && attempts.triesAgain(failure);
  }

  @Override
  protected final boolean lastRanHere() {
    return attempts == null || attempts.lastBeganHere();
  }

  @Override
  protected final void endedFromOutside() {
    course.engine.idleWatch.beginEnding();
    try {
      course.controls.witness.accept(this);
    } finally {
      if (!course.takeOut()) {
        course.haltKey();
        // Its submitter may be blocked, and has nothing more to wait for.
        course.engine.moves.announceRemoval();
      }
    }
    stopClock();
    if (attempts != null) {
      attempts.cancelAlarm();
    }
  }

  @Override
  protected final void readersTold() {
    course.engine.idleWatch.finishEnding();
  }

  // In the engine

  @Override
  public final boolean belongsTo(OwnQueueEngine engine) {
    return course.engine == engine;
  }

  @Override
  public final long enter(long places) {
    Timeout stopped = timeout;
    if (stopped != null && stopped.isCancelled() && !isDone()) {
      // It was refused, and a handler is trying again.
      long nanos = course.rules.timeoutNanos();
      timeout =
          course.controls.alarms.setTimeout(Math.max(1, stopped.nanosLeft()), () -> expire(nanos));
    }
    return course.enter(places);
  }

  @Override
  public final boolean isReadyOrStepsAside() {
    return course.isReadyOrStepsAside();
  }

  @Override
  public final long takeFirstStamp() {
    return course.takeFirstStamp();
  }

  @Override
  public final boolean takeOut(Place found) {
    return course.takeOut();
  }

  @Override
  public final boolean withdraw() {
    return course.takeOut();
  }

  @Override
  public final Routed firstInLine() {
    return course.firstInALane().future();
  }

  @Override
  public final void claimTurn() {
    course.claimTurn();
  }
}
