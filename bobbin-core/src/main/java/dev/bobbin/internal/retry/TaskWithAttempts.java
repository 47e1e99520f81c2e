package dev.bobbin.internal.retry;

import static java.util.Objects.requireNonNull;

import dev.bobbin.internal.dispatch.NumberedTask;
import dev.bobbin.internal.dispatch.Quiescence;
import dev.bobbin.internal.dispatch.Turn;
import dev.bobbin.internal.futures.FutureScope;
import dev.bobbin.internal.mailboxes.KeyScope;
import dev.bobbin.internal.mailboxes.KeyedTask;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A task with a timeout or retries. Only its owner uses the fields that are not volatile. */
public final class TaskWithAttempts<T extends @Nullable Object> extends KeyedTask<T> {
  private final TaskOptions options;
  private final BackOffs backOffs;
  private final @Nullable RunTimeout<T> runTimeout;

  private volatile @Nullable Timeout timeout;
  private volatile @Nullable Throwable lastFailure;
  private volatile @Nullable ScheduledFuture<?> backOffAlarm;

  private int attempts;

  /** Whether the attempt that has just failed is to be retried. Null until that is decided. */
  private @Nullable Boolean verdict;

  private boolean needsAnotherAttempt;

  /** See {@link KeyedTask}. */
  public static <T extends @Nullable Object> TaskWithAttempts<T> of(
      KeyScope scope,
      BackOffs backOffs,
      Callable<T> body,
      TaskOptions options,
      @Nullable Object key) {
    long limit = options.runTimeoutNanos();
    RunTimeout<T> limited = limit == 0 ? null : new RunTimeout<>(body, limit, backOffs.alarms());
    TaskWithAttempts<T> task =
        new TaskWithAttempts<>(
            scope, backOffs, limited == null ? body : limited, limited, options, key);
    if (limited != null) {
      limited.belongTo(task);
    }
    return task;
  }

  private TaskWithAttempts(
      KeyScope scope,
      BackOffs backOffs,
      Callable<T> body,
      @Nullable RunTimeout<T> runTimeout,
      TaskOptions options,
      @Nullable Object key) {
    super(scope, body, RESULT_OF_CALL, options.priority(), key, options.haltsKey());
    this.options = options;
    this.backOffs = backOffs;
    this.runTimeout = runTimeout;
  }

  FutureScope futureScope() {
    return scope();
  }

  // The overall timeout

  @Override
  protected long enter(long bound) {
    startTimeout();
    long accepted = super.enter(bound);
    // Its alarm may have come in between, and found nothing to remove.
    if (accepted >= 0 && isDone()) {
      remove();
    }
    return accepted;
  }

  /** Starts the clock, or goes on with one that a refusal stopped. */
  private void startTimeout() {
    Timeout earlier = timeout;
    if (hasTimeout() && (earlier == null || earlier.isCancelled()) && !isDone()) {
      long nanos = earlier == null ? options.timeoutNanos() : Math.max(1, earlier.nanosLeft());
      timeout = backOffs.alarms().setTimeout(nanos, this::expire);
    }
  }

  @Override
  public boolean hasTimeout() {
    return options.timeoutNanos() > 0;
  }

  @Override
  public boolean cancelTimeout() {
    Timeout alarm = timeout;
    return alarm == null || alarm.cancel();
  }

  private void expire() {
    String text =
        "ended a task at its timeout of %s, while it %s."
            .formatted(
                Duration.ofNanos(options.timeoutNanos()), runner() == null ? "waited" : "ran");
    timeOut(new TimeoutException(scope().reporter.say(text)).initCause(lastFailure));
  }

  void timeOut(Throwable failure) {
    fail(failure, scope().counts.timedOut);
  }

  /** Fails it from outside. Whoever learns of that finds its place free. */
  private void fail(Throwable failure, AtomicLong count) {
    Quiescence quiescence = pool().dispatcher().quiescence();
    expectEnd();
    quiescence.beginEnding();
    try {
      while (!isDone()) {
        try {
          removeAndFail(failure, count, quiescence);
        } catch (OutOfMemoryError heapFull) {
          Alarms.waitForHeap();
        }
      }
    } finally {
      quiescence.finishEnding();
    }
  }

  private void removeAndFail(Throwable failure, AtomicLong count, Quiescence quiescence) {
    // Before its callbacks, as one of them may wait for the pool to end.
    Runnable allowClose = quiescence::allowClose;
    quiescence.delayClose();
    try {
      remove();
    } finally {
      failFromOutside(failure, count, allowClose);
    }
  }

  @Override
  protected void beforeRemoval() {
    try {
      super.beforeRemoval();
    } finally {
      cancelTimeout();
      Alarms.cancel(backOffAlarm);
      // Its submitter may be blocked, and has nothing more to wait for.
      pool().dispatcher().taskRemoved();
    }
  }

  // Attempts

  @Override
  protected void attempt() {
    if (timeout == null) {
      // A handler is running a task that never reached the pool.
      startTimeout();
    }
    Timeout alarm = timeout;
    // The alarm may be late, and a task must not start after its timeout.
    if (alarm != null && alarm.nanosLeft() <= 0) {
      expire();
    }
    if (isDone()) {
      return;
    }
    attempts++;
    verdict = null;
    needsAnotherAttempt = runBody(/* again= */ false);
    if (wasFailedFromOutside()) {
      // The runner may be the task's submitter, who is owed no interrupt.
      Thread.interrupted();
    }
  }

  int attempts() {
    return attempts;
  }

  /** Asked twice about one attempt, it gives the same answer. */
  @Override
  protected boolean triesAgain(Throwable failure) {
    if (verdict == null) {
      verdict =
          (runTimeout != null && runTimeout.ranOver())
              ? runTimeout.allowsAnother()
              : allowsAnother(attempts, failure);
      if (verdict) {
        lastFailure = failure;
      }
    }
    return verdict || super.triesAgain(failure);
  }

  boolean allowsAnother(int attempt, Throwable failure) {
    RetryRule retry = options.retry();
    try {
      return retry != null && attempt < retry.attempts() && !isDone() && retry.test().test(failure);
    } catch (Throwable broken) {
      scope().reporter.warn("has a retry test that threw", broken);
      return false;
    }
  }

  @Override
  protected @Nullable NumberedTask<?> leave(@Nullable Turn turn) {
    while (needsAnotherAttempt && !isDone()) {
      needsAnotherAttempt = false;
      long delay = requireNonNull(options.retry()).delayAfter(attempts);
      if ((delay == 0 && turn != null) ? backOffs.skip(this, turn) : backOff(delay, turn)) {
        // Whoever ended it just now may have found it still owned, and no alarm.
        if (isDone()) {
          Alarms.cancel(backOffAlarm);
          remove();
        }
        return null;
      }
      if (backOffHere(delay)) {
        attempt();
      }
    }
    if (isDone()) {
      cancelTimeout();
    }
    Alarms.cancel(backOffAlarm);
    return super.leave(turn);
  }

  /** Returns false, with the caller still the owner, if the pool is stopped or has no room. */
  @SuppressWarnings("FutureReturnValueIgnored") // This gate hands no task over.
  private boolean backOff(long delay, @Nullable Turn turn) {
    if (backOffs.take(this, pool().dispatcher().workers().bound()) < 0) {
      return false;
    }
    try {
      if (delay == 0) {
        backOffs.release(this, turn);
      } else {
        backOffAlarm = backOffs.alarms().set(delay, () -> backOffs.release(this, null));
      }
    } catch (RuntimeException | OutOfMemoryError noAlarm) {
      scope().reporter.warn("could not set a task aside to retry it", noAlarm);
      giveUp();
    }
    return true;
  }

  /**
   * If its submitter is running it, the back-off is that submitter's back-pressure. Returns whether
   * to make the next attempt here.
   */
  private boolean backOffHere(long delay) {
    try {
      if (number() == NONE) {
        return !awaitEnd(delay);
      }
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
    }
    giveUp();
    return false;
  }

  private void giveUp() {
    fail(requireNonNull(lastFailure), scope().counts.failed);
  }
}
