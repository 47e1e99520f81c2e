package dev.bobbin.internal.control;

import dev.bobbin.internal.engine.Lane;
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
 * A task with {@link Rules}. It keeps the overall timeout, and ties the other mechanisms to its
 * future: the {@link Course}, unless it has only a priority, and the {@link Attempts}, if needed.
 */
public class ControlledFuture<T extends @Nullable Object> extends TaskFuture<T> implements Routed {
  final @Nullable Course course;

  private final Controls controls;
  private final Lane lane;
  private final @Nullable Attempts attempts;
  private volatile @Nullable Timeout timeout;

  protected ControlledFuture(Controls controls, Rules rules, Callable<T> body) {
    this(
        controls,
        rules,
        body,
        rules.staysPut() && !controls.helps ? null : Course.of(controls, rules));
  }

  private ControlledFuture(
      Controls controls, Rules rules, Callable<T> body, @Nullable Course course) {
    this(
        controls,
        rules.lane(),
        body,
        course,
        course != null && rules.watchesAttempts() ? new Attempts(course) : null);
  }

  @SuppressWarnings("this-escape") // The course only keeps the reference.
  private ControlledFuture(
      Controls controls,
      Lane lane,
      Callable<T> body,
      @Nullable Course course,
      @Nullable Attempts attempts) {
    super(controls.scope, attempts == null ? body : attempts.limited(body));
    this.controls = controls;
    this.lane = lane;
    this.course = course;
    this.attempts = attempts;
    if (course != null) {
      course.belongTo(this);
    }
  }

  // The overall timeout

  /** Call this just before submitting it, and {@link #stopClock} if it is refused. */
  public final void startClock() {
    if (course != null && course.rules.timeoutNanos() > 0) {
      long nanos = course.rules.timeoutNanos();
      timeout = controls.alarms.setTimeout(nanos, () -> expire(nanos));
    }
  }

  public final void stopClock() {
    Timeout alarm = timeout;
    if (alarm != null) {
      alarm.cancel();
    }
  }

  final boolean hasTimeout() {
    return timeout != null;
  }

  private void expire(long nanos) {
    String stage = runner() != null ? "while it ran" : "while it waited";
    TimeoutException failure =
        new TimeoutException(
            controls.scope.reporter.say(
                "ended a task at its timeout of %s, %s."
                    .formatted(Duration.ofNanos(nanos), stage)));
    timeOut(attempts == null ? failure : failure.initCause(attempts.lastFailure()));
  }

  final void timeOut(Throwable failure) {
    fail(failure, controls.scope.counts.timedOut);
  }

  final void fail(Throwable failure) {
    fail(failure, controls.scope.counts.failed);
  }

  /** Fails it from outside. Whoever learns of that finds its place free. */
  private void fail(Throwable failure, AtomicLong count) {
    controls.engine.idleWatch.beginEnding();
    try {
      while (!isDone()) {
        try {
          takeOutAndFail(failure, count);
        } catch (OutOfMemoryError heapFull) {
          Course.waitForHeap();
        }
      }
    } finally {
      controls.engine.idleWatch.finishEnding();
    }
  }

  private void takeOutAndFail(Throwable failure, AtomicLong count) {
    LateClose close = controls.engine.lateClose;
    // Before its callbacks, as one of them may wait for the pool to end.
    Runnable letClose = close::release;
    close.hold();
    try {
      if (course != null) {
        course.takeOut();
      }
    } finally {
      failFromOutside(failure, count, letClose);
    }
  }

  // Running

  @Override
  public final void run() {
    if (course == null) {
      super.run();
    } else if (begin(course)) {
      boolean aside = false;
      try {
        while (attempt(course) && attempts != null) {
          aside = attempts.backOff();
          if (aside || !attempts.backOffHere()) {
            break;
          }
        }
      } finally {
        if (!aside) {
          end(course);
        }
      }
    }
  }

  private void end(Course own) {
    try {
      // Whoever ended it between two attempts may be halting the key, which must not pass first.
      if (!hasSucceeded()) {
        own.haltKey();
      }
    } finally {
      own.leave(true);
      stopClock();
    }
  }

  private boolean begin(Course own) {
    try {
      return own.begin();
    } catch (RejectedExecutionException outOfTurn) {
      if (!own.wasTakenOut()) {
        throw outOfTurn;
      }
      // It was removed or handed back, and has no submitter left to be refused.
      fail(outOfTurn);
      return false;
    }
  }

  /** Returns whether there is to be another. */
  private boolean attempt(Course own) {
    Timeout alarm = timeout;
    // The alarm may be late, and a task must not start after its timeout.
    if (alarm != null && alarm.nanosLeft() <= 0) {
      expire(own.rules.timeoutNanos());
    }
    if (isDone()) {
      own.haltKey();
      return false;
    }
    if (attempts != null) {
      attempts.begin();
    }
    boolean again = runBody(/* again= */ false);
    if (isDone() && !hasSucceeded()) {
      own.haltKey();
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
    controls.engine.idleWatch.beginEnding();
    try {
      controls.witness.accept(this);
    } finally {
      if (course != null && !course.takeOut()) {
        course.haltKey();
        // Its submitter may be blocked, and has nothing more to wait for.
        controls.engine.moves.announceRemoval();
      }
    }
    stopClock();
    if (attempts != null) {
      attempts.cancelAlarm();
    }
  }

  @Override
  protected final void readersTold() {
    controls.engine.idleWatch.finishEnding();
  }

  // In the engine

  @Override
  public final boolean belongsTo(OwnQueueEngine engine) {
    return controls.engine == engine;
  }

  @Override
  public final long enter(long places) {
    return course == null ? controls.engine.append(this, lane, null, places) : course.enter(places);
  }

  @Override
  public final boolean isReadyOrStepsAside() {
    return course == null || course.isReadyOrStepsAside();
  }

  @Override
  public final long takeFirstStamp() {
    return course == null ? 0 : course.takeFirstStamp();
  }

  @Override
  public final boolean takeOut(Place found) {
    return course == null ? controls.engine.moves.removeAt(found) : course.takeOut();
  }

  @Override
  public final boolean withdraw() {
    return course == null ? controls.engine.moves.withdraw(this, lane) : course.takeOut();
  }

  @Override
  public final Routed firstInLine() {
    return course == null ? this : course.firstInALane().future();
  }

  @Override
  public final void claimTurn() {
    if (course != null) {
      course.claimTurn();
    }
  }
}
