package dev.bobbin.internal.control;

import dev.bobbin.internal.futures.Wrapper;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Watches each run of a body: ends one that takes too long, and decides whether to try again. */
final class Attempts {
  private final Course course;
  private final Rules rules;

  // Only the thread that is running the task uses these.
  private int made;

  /** A hash, so that a future keeps no thread. It only decides what a monitor is told. */
  private int lastRunner;

  private boolean judged;
  private boolean triesAgain;
  private @Nullable Limit limit;

  private volatile @Nullable Throwable lastFailure;
  private volatile @Nullable ScheduledFuture<?> backOffAlarm;

  Attempts(Course course) {
    this.course = course;
    this.rules = course.rules;
  }

  /** Judges the attempt that has just failed. Asked twice, it gives the same answer. */
  boolean triesAgain(Throwable failure) {
    if (!judged) {
      judged = true;
      triesAgain =
          (limit != null && limit.overrun != null)
              ? limit.allowsAnother
              : allowsAnother(made, failure);
      if (triesAgain) {
        lastFailure = failure;
      } else {
        // Before the future fails, so that whoever reads that finds the key halted.
        haltKey();
      }
    }
    return triesAgain;
  }

  private void haltKey() {
    try {
      course.haltKey();
    } catch (OutOfMemoryError heapFull) {
      // The future must still fail. Its runner then tries this again.
    }
  }

  @Nullable Throwable lastFailure() {
    return lastFailure;
  }

  /** Call this before each run. */
  void begin() {
    made++;
    lastRunner = System.identityHashCode(Thread.currentThread());
    judged = false;
    limit = null;
  }

  boolean lastBeganHere() {
    return lastRunner == System.identityHashCode(Thread.currentThread());
  }

  /** Puts the body under its run timeout, if it has one. */
  <T extends @Nullable Object> Callable<T> limited(Callable<T> body) {
    return rules.runTimeoutNanos() == 0 ? body : new Limited<>(this, body);
  }

  private record Limited<T extends @Nullable Object>(Attempts attempts, Callable<T> wrapped)
      implements Callable<T>, Wrapper {
    @Override
    public T call() throws Exception {
      Limit limit = attempts.new Limit();
      attempts.limit = limit;
      return limit.call(wrapped);
    }
  }

  /** Sets the task aside until its next attempt. Returns false if it cannot be. */
  boolean backOff() {
    long delay = nextDelay();
    boolean aside = false;
    try {
      if (delay == 0 && course.goAgain()) {
        return true;
      }
      aside = course.backOff();
      if (aside && delay == 0) {
        course.endBackOff();
      } else if (aside) {
        backOffAlarm = course.controls.alarms.set(delay, course::endBackOff);
      }
    } catch (RuntimeException | OutOfMemoryError noAlarm) {
      course.controls.scope.reporter.warn("could not set a task aside to retry it", noAlarm);
      giveUp();
    }
    if (course.future().isDone()) {
      cancelAlarm();
    }
    return aside;
  }

  /**
   * For a task that could not be set aside. If its caller is running it, the back-off is that
   * caller's back-pressure. Returns whether to make the next attempt here.
   */
  boolean backOffHere() {
    try {
      if (!course.hasPlaceInPool()) {
        return !course.future().awaitEnd(nextDelay());
      }
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
    }
    giveUp();
    return false;
  }

  private long nextDelay() {
    return rules.retry() == null ? 0 : rules.retry().delayAfter(made);
  }

  void cancelAlarm() {
    Alarms.cancel(backOffAlarm);
  }

  private void giveUp() {
    Throwable failure = lastFailure;
    if (failure != null) {
      course.future().fail(failure);
    }
  }

  private boolean allowsAnother(int attempt, Throwable failure) {
    RetryRule retry = rules.retry();
    try {
      return retry != null
          && attempt < retry.attempts()
          && !course.future().isDone()
          && retry.test().test(failure);
    } catch (Throwable broken) {
      course.controls.scope.reporter.warn("has a retry test that threw", broken);
      return false;
    }
  }

  /** The run timeout of one attempt. Its monitor keeps the interrupt from coming after the end. */
  private final class Limit {
    private final Thread runner = Thread.currentThread();
    private final int attempt = made;
    private boolean ended;

    // Fixed once the attempt has ended.
    @Nullable TimeoutException overrun;
    boolean allowsAnother;

    <T extends @Nullable Object> T call(Callable<T> body) throws Exception {
      Timeout alarm = course.controls.alarms.setTimeout(rules.runTimeoutNanos(), this::strike);
      T result;
      try {
        result = body.call();
      } catch (Throwable failure) {
        end(alarm);
        throw failure;
      }
      end(alarm);
      return result;
    }

    /** Whatever an interrupted body returns or throws, its attempt has timed out. */
    private void end(Timeout alarm) throws TimeoutException {
      synchronized (this) {
        ended = true;
      }
      alarm.cancel();
      if (overrun != null) {
        Thread.interrupted();
        throw overrun;
      }
    }

    private void strike() {
      TimeoutException failure =
          new TimeoutException(
              course.controls.scope.reporter.say(
                  "interrupted attempt %s of a task at its run timeout of %s."
                      .formatted(attempt, Duration.ofNanos(rules.runTimeoutNanos()))));
      boolean another = allowsAnother(attempt, failure);
      synchronized (this) {
        if (ended) {
          return;
        }
        overrun = failure;
        allowsAnother = another;
        if (another) {
          course.controls.scope.nestedRuns.interrupt(runner, course.future());
          return;
        }
      }
      course.future().timeOut(failure);
    }
  }
}
