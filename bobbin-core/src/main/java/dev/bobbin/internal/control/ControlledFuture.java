package dev.bobbin.internal.control;

import dev.bobbin.internal.engine.Lane;
import dev.bobbin.internal.engine.OwnQueueEngine;
import dev.bobbin.internal.engine.Routed;
import dev.bobbin.internal.futures.TaskFuture;
import dev.bobbin.internal.queue.Place;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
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
  private volatile @Nullable ScheduledFuture<?> timeout;

  protected ControlledFuture(Controls controls, Rules rules, Callable<T> body) {
    this(
        controls,
        rules,
        body,
        rules.staysPut() && !controls.helps ? null : new Course(controls, rules));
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
    super(controls.scope, attempts == null ? body : () -> attempts.call(body));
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
      timeout = controls.alarms.set(nanos, () -> expire(nanos));
    }
  }

  public final void stopClock() {
    Alarms.cancel(timeout);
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
    fail(attempts == null ? failure : failure.initCause(attempts.lastFailure()));
  }

  /** Fails it from outside. Whoever learns of that finds its place free and its key halted. */
  final void fail(Throwable failure) {
    while (!isDone()) {
      try {
        controls.engine.idleWatch.busyWith(
            () -> {
              giveUpPlace();
              failFromOutside(failure);
            });
      } catch (OutOfMemoryError heapFull) {
        Course.waitForHeap();
      }
    }
  }

  // Running

  @Override
  public final void run() {
    if (course == null) {
      super.run();
    } else if (course.begin()) {
      boolean backsOff = false;
      try {
        backsOff = attempt(course) && attempts != null && attempts.backOff();
      } finally {
        if (!backsOff) {
          course.leave(true);
          stopClock();
        }
      }
    }
  }

  /** Returns whether there is to be another. */
  private boolean attempt(Course own) {
    ScheduledFuture<?> alarm = timeout;
    // The alarm may be late, and a task must not start after its timeout.
    if (alarm != null && alarm.getDelay(TimeUnit.NANOSECONDS) <= 0) {
      expire(own.rules.timeoutNanos());
    }
    if (isDone()) {
      own.haltKey();
      return false;
    }
    if (attempts != null) {
      attempts.reset();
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
  protected final boolean triesAgain() {
    return attempts != null && attempts.triesAgain();
  }

  @Override
  protected final void endedFromOutside() {
    giveUpPlace();
    stopClock();
    if (attempts != null) {
      attempts.cancelAlarm();
    }
    controls.witness.accept(this);
  }

  private void giveUpPlace() {
    if (course != null && !course.takeOut()) {
      course.haltKey();
    }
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
  public final boolean takeOut(Place found) {
    if (course != null) {
      return course.takeOut();
    }
    boolean removed = found.remove();
    if (removed) {
      controls.engine.announceRemoval();
    }
    return removed;
  }

  @Override
  public final boolean withdraw() {
    return course == null ? controls.engine.withdraw(this, lane) : course.takeOut();
  }

  @Override
  public final void claimTurn() {
    if (course != null) {
      course.claimTurn();
    }
  }
}
