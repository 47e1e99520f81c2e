package dev.bobbin.internal.retry;

import static java.util.Objects.requireNonNull;

import dev.bobbin.internal.dispatch.NumberedTask;
import dev.bobbin.internal.dispatch.OwnQueueDispatcher;
import dev.bobbin.internal.dispatch.Quiescence;
import dev.bobbin.internal.dispatch.Turn;
import dev.bobbin.internal.futures.Callbacks;
import dev.bobbin.internal.futures.FutureScope;
import dev.bobbin.internal.mailboxes.GroupedTask;
import dev.bobbin.internal.mailboxes.KeyScope;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A task with a timeout, retries, a name or a delay. Only its owner uses the fields that are not
 * volatile.
 */
public final class TaskWithAttempts<T extends @Nullable Object> extends GroupedTask<T> {
  private final TaskOptions options;
  private final BackOffs backOffs;
  private final @Nullable RunTimeout<T> runTimeout;

  private volatile @Nullable Timeout timeout;

  /** Null again once the first attempt has started. */
  private volatile @Nullable Timeout queueTimeout;

  private volatile @Nullable Throwable lastFailure;
  private volatile @Nullable ScheduledFuture<?> backOffAlarm;

  private int attempts;

  /** Whether {@link #nextDelay} is for the attempt that has just failed. */
  private boolean hasVerdict;

  private long nextDelay;

  private boolean needsAnotherAttempt;
  // For a task with a delay or a schedule. The first two are set before it is accepted.
  private boolean wasTimer;
  private @Nullable Runnable repeating;
  private volatile boolean isPending;

  /** See {@link GroupedTask}. */
  public static <T extends @Nullable Object> TaskWithAttempts<T> of(
      KeyScope scope,
      BackOffs backOffs,
      Callable<T> body,
      TaskOptions options,
      @Nullable Object key,
      @Nullable Object group) {
    long limit = options.timeouts().run();
    RunTimeout<T> limited = limit == 0 ? null : new RunTimeout<>(body, limit, backOffs.alarms());
    TaskWithAttempts<T> task =
        new TaskWithAttempts<>(
            scope, backOffs, limited == null ? body : limited, limited, options, key, group);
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
      @Nullable Object key,
      @Nullable Object group) {
    super(scope, body, RESULT_OF_CALL, options.priority(), key, options.haltsKey(), group);
    this.options = options;
    this.backOffs = backOffs;
    this.runTimeout = runTimeout;
  }

  FutureScope futureScope() {
    return scope();
  }

  @Override
  public @Nullable String name() {
    return options.name();
  }

  // The overall timeout, and the queue timeout

  @Override
  protected long enter(long bound) {
    startTimeouts();
    long accepted = super.enter(bound);
    // Its alarm may have come in between, and found nothing to remove.
    if (accepted >= 0 && isDone()) {
      remove();
    }
    return accepted;
  }

  @Override
  protected void startTimeouts() {
    TaskOptions.Timeouts limits = options.timeouts();
    if (limits.overall() > 0 && needsStart(timeout)) {
      timeout = start(timeout, limits.overall(), this::expire);
    }
    if (limits.queue() > 0 && attempts == 0 && needsStart(queueTimeout)) {
      queueTimeout = start(queueTimeout, limits.queue(), this::expireInQueue);
    }
  }

  private boolean needsStart(@Nullable Timeout earlier) {
    return (earlier == null || earlier.isCancelled()) && !isDone();
  }

  /**
   * Must come before it is accepted for a later time.
   *
   * @param owner the repeating task that it is a run of, which users are to see in its place; or
   *     null
   */
  public void waitForItsTime(@Nullable Runnable owner) {
    repeating = owner;
    wasTimer = true;
    mayBeDropped = false;
    isPending = true;
  }

  /**
   * Lets in a task whose time has come: full or not, and after shutdown too. It runs no callback.
   */
  public void enterWhenDue() {
    isPending = false;
    try {
      if (enter(OwnQueueDispatcher.NO_BOUND) < 0) {
        throw pool().dispatcher().shutDownRefusal();
      }
    } catch (OutOfMemoryError heapFull) {
      throw heapFull;
    } catch (Throwable refusal) {
      failOnAnotherThread(refusal);
    }
  }

  /** For a key that is halted or broken, as the caller holds up every other timer. */
  @SuppressWarnings("FutureReturnValueIgnored") // The alarm is never cancelled.
  private void failOnAnotherThread(Throwable refusal) {
    Quiescence quiescence = pool().dispatcher().quiescence();
    // Until it has failed, the pool must neither end nor seem idle.
    Callbacks.Quick letGo =
        () -> {
          quiescence.finishEnding();
          quiescence.allowClose();
        };
    quiescence.delayClose();
    quiescence.beginEnding();
    try {
      whenDone(letGo);
      backOffs.alarms().set(0, () -> fail(refusal, scope().counts.failed));
    } catch (RejectedExecutionException noThread) {
      fail(refusal, scope().counts.failed);
    }
  }

  /** Cancels a run of a repeating task. If it has not started, it leaves no gap in its key. */
  public void cancelRun(boolean mayInterruptIfRunning) {
    if (!isClaimed()) {
      keepKeyOpen();
    }
    cancel(mayInterruptIfRunning);
  }

  /** As a timer, it counts in the statistics only once it is due. */
  @Override
  protected boolean isCounted() {
    return !isPending;
  }

  @Override
  public Runnable shown() {
    return repeating == null ? this : repeating;
  }

  @Override
  public Runnable carried() {
    return shown();
  }

  @Override
  public boolean wasTimer() {
    return wasTimer;
  }

  /**
   * Returns a number that changes whenever a timeout or a retry moves it on, or -1 if no timeout
   * will end it.
   */
  public long timeoutStage() {
    if (isDone() || (options.timeouts().overall() == 0 && runTimeout == null)) {
      return -1;
    }
    return 2L * attempts + (runTimeout != null && runTimeout.ranOver() ? 1 : 0);
  }

  /** Starts a clock, or goes on with one that a refusal stopped. */
  private Timeout start(@Nullable Timeout earlier, long nanos, Runnable action) {
    return backOffs
        .alarms()
        .setTimeout(earlier == null ? nanos : Math.max(1, earlier.nanosLeft()), action);
  }

  @Override
  public boolean hasTimeout() {
    return options.timeouts().overall() > 0 || queueTimeout != null;
  }

  @Override
  public boolean cancelTimeout() {
    boolean inTime = stop(timeout);
    return stop(queueTimeout) && inTime;
  }

  private static boolean stop(@Nullable Timeout alarm) {
    return alarm == null || alarm.cancel();
  }

  private void expire() {
    expire("timeout", options.timeouts().overall());
  }

  private void expireInQueue() {
    expire("queue timeout", options.timeouts().queue());
  }

  private void expire(String kind, long nanos) {
    String text =
        "ended %s at its %s of %s, while it %s."
            .formatted(
                describe(), kind, Duration.ofNanos(nanos), runner() == null ? "waited" : "ran");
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
    if (isPending) {
      keepKeyOpen();
    }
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
    if (timeout == null && options.timeouts().overall() > 0) {
      // A handler is running a task that never reached the pool.
      startTimeouts();
    }
    // An alarm may be late, and a task must not start after its timeout.
    Timeout alarm = timeout;
    if (alarm != null && alarm.nanosLeft() <= 0) {
      expire();
    }
    Timeout inQueue = queueTimeout;
    if (inQueue != null) {
      if (inQueue.nanosLeft() <= 0 || !inQueue.cancel()) {
        expireInQueue();
      }
      queueTimeout = null;
    }
    if (isDone()) {
      return;
    }
    attempts++;
    hasVerdict = false;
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
    if (!hasVerdict) {
      nextDelay =
          runTimeout != null && runTimeout.ranOver()
              ? runTimeout.nextDelay()
              : delayAfter(attempts, failure);
      hasVerdict = true;
      if (nextDelay != RetryRule.NO_RETRY) {
        lastFailure = failure;
      }
    }
    return nextDelay != RetryRule.NO_RETRY || super.triesAgain(failure);
  }

  /** Returns the delay before another attempt, or {@link RetryRule#NO_RETRY}. */
  long delayAfter(int attempt, Throwable failure) {
    RetryRule retry = options.retry();
    try {
      return retry == null || isDone() ? RetryRule.NO_RETRY : retry.delayAfter(attempt, failure);
    } catch (Throwable broken) {
      scope().reporter.warn("has a retry test that threw", broken);
      return RetryRule.NO_RETRY;
    }
  }

  @Override
  protected @Nullable NumberedTask<?> leave(@Nullable Turn turn) {
    while (needsAnotherAttempt && !isDone()) {
      needsAnotherAttempt = false;
      long delay = nextDelay;
      if ((delay == 0 && turn != null && !isGrouped())
          ? backOffs.skip(this, turn)
          : backOff(delay, turn)) {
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
    quitGroup(/* waitsAgain= */ true, turn);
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
        return !awaitEnd(delay) && awaitPermit();
      }
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
    }
    giveUp();
    return false;
  }

  /** Returns false if the task has ended meanwhile. */
  private boolean awaitPermit() throws InterruptedException {
    while (!pool().dispatcher().overload().startIf(() -> true)) {
      if (awaitEnd(pool().dispatcher().overload().nanosUntilPermit())) {
        return false;
      }
    }
    return true;
  }

  private void giveUp() {
    fail(requireNonNull(lastFailure), scope().counts.failed);
  }
}
