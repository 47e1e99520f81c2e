package dev.bobbin.internal.retry;

import static java.util.Objects.requireNonNull;

import dev.bobbin.internal.futures.Wrapper;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A body whose every attempt is interrupted, and has failed, if it takes too long. */
final class RunTimeout<T extends @Nullable Object> implements Callable<T>, Wrapper {
  private final Callable<T> body;
  private final long limitNanos;
  private final Alarms alarms;

  /** Set once, before the task is submitted. */
  private @Nullable TaskWithAttempts<T> task;

  /** The last attempt. Only the task's owner uses this. */
  private @Nullable Attempt attempt;

  RunTimeout(Callable<T> body, long limitNanos, Alarms alarms) {
    this.body = body;
    this.limitNanos = limitNanos;
    this.alarms = alarms;
  }

  void belongTo(TaskWithAttempts<T> owner) {
    task = owner;
  }

  @Override
  public Object wrapped() {
    return body;
  }

  @Override
  public T call() throws Exception {
    Attempt current = new Attempt(requireNonNull(task));
    attempt = current;
    Timeout alarm = alarms.setTimeout(limitNanos, current::interrupt);
    try {
      return body.call();
    } finally {
      current.end(alarm);
    }
  }

  boolean ranOver() {
    return attempt != null && attempt.overrun != null;
  }

  /** For an attempt that ran over: what the retry rule said then. */
  long nextDelay() {
    return requireNonNull(attempt).nextDelay;
  }

  /** Its monitor keeps the interrupt from coming after the end. */
  private final class Attempt {
    private final TaskWithAttempts<T> owner;
    private final int number;

    /** Null once the attempt has ended. */
    private @Nullable Thread runner = Thread.currentThread();

    private @Nullable Timeout secondAlarm;

    // Fixed once the attempt has ended.
    private @Nullable TimeoutException overrun;
    private long nextDelay;

    Attempt(TaskWithAttempts<T> owner) {
      this.owner = owner;
      this.number = owner.attempts();
    }

    /** Whatever an interrupted body returns or throws, its attempt has timed out. */
    void end(Timeout alarm) throws TimeoutException {
      synchronized (this) {
        runner = null;
      }
      alarm.cancel();
      if (secondAlarm != null) {
        secondAlarm.cancel();
      }
      if (overrun != null) {
        Thread.interrupted();
        throw overrun;
      }
    }

    void interrupt() {
      TimeoutException failure =
          failure("interrupted attempt %1$s of %3$s at its run timeout of %2$s.");
      long delay = owner.delayAfter(number, failure);
      synchronized (this) {
        if (runner == null) {
          return;
        }
        overrun = failure;
        nextDelay = delay;
        if (delay != RetryRule.NO_RETRY) {
          try {
            // Before the interrupt, so that whoever sees that may move a manual clock on.
            secondAlarm = alarms.setTimeout(limitNanos, this::giveUp);
          } finally {
            owner.futureScope().nestedRuns.interrupt(runner, owner);
          }
          return;
        }
      }
      owner.timeOut(failure);
    }

    /** Attempts never overlap, so a body that ignores its interrupt cannot be retried. */
    private void giveUp() {
      synchronized (this) {
        if (runner == null) {
          return;
        }
        nextDelay = RetryRule.NO_RETRY;
      }
      owner.timeOut(
          failure(
              "gave up %3$s, as attempt %1$s had still not returned %2$s after it was interrupted"
                  + " at its run timeout."));
    }

    @SuppressWarnings("AnnotateFormatMethod") // The arguments are always these three.
    private TimeoutException failure(String format) {
      return new TimeoutException(
          owner
              .futureScope()
              .reporter
              .say(format.formatted(number, Duration.ofNanos(limitNanos), owner.describe())));
    }
  }
}
