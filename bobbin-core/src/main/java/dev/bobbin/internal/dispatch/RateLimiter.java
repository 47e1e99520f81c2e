package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.queue.TaskQueue;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a pool's starts to so many in any window of time.
 *
 * <p>A thread reserves a permit in the same step as it takes a task, and calls {@link #started}
 * just before it runs that task. The permit comes back one window after that, so a thread that is
 * delayed in between cannot crowd a later window.
 *
 * <p>While there is no permit, the ready queue hides its tasks as in a pause, and workers sleep as
 * usual. An alarm ends that.
 */
public final class RateLimiter {
  /** The window is longer by this part, as a task's first line runs a little after its start. */
  private static final int MARGIN = 100;

  /** Keeps a worker that can set no alarm from asking without end. */
  private static final long PAUSE_WITH_NO_ALARM_NANOS = 10_000_000;

  /** What it needs of time. */
  public interface Clock {
    long now();

    /** Whether this is the system's clock, and not one that a test moves in exact steps. */
    boolean isReal();

    Future<?> set(long nanos, Runnable action);
  }

  private final OwnQueueDispatcher dispatcher;
  private final ReadyQueue ready;
  private final Clock clock;

  // Guarded by this object's monitor.
  private final SlidingWindow window = new SlidingWindow();
  private int limit;
  private long perNanos;
  private int reserved;
  private @Nullable Future<?> alarm;

  public RateLimiter(OwnQueueDispatcher dispatcher, Clock clock) {
    this.dispatcher = dispatcher;
    this.ready = dispatcher.readyQueue();
    this.clock = clock;
  }

  /** Sets the limit. The starts that are still in the old window count against it. */
  public void set(int starts, long nanos) {
    synchronized (this) {
      window.advanceTo(clock.now());
      limit = starts;
      perNanos = nanos;
      long length = Math.min(nanos, Long.MAX_VALUE / 2);
      window.setLength(clock.isReal() ? length + length / MARGIN : length);
      ready.limitWith(this);
    }
    review();
  }

  /** Takes the limit off. */
  public void remove() {
    synchronized (this) {
      limit = Integer.MAX_VALUE;
      ready.limitWith(null);
    }
    review();
  }

  /** Lets the alarm's threads end with the pool. */
  public synchronized void cancelAlarm() {
    Future<?> unwanted = alarm;
    alarm = null;
    try {
      if (unwanted != null) {
        unwanted.cancel(false);
      }
    } catch (OutOfMemoryError heapFull) {
      // An alarm too many does no harm, and the caller may have tasks to show.
    }
  }

  // Permits

  /** Polls for a worker if there is a permit, which is reserved if that finds a task. */
  @Nullable Runnable poll(Supplier<@Nullable Runnable> source) {
    Runnable task = null;
    boolean needsPause;
    synchronized (this) {
      if (hasPermit()) {
        task = source.get();
        reserved += TaskQueue.isTask(task) ? 1 : 0;
      }
      needsPause = !throttleIfExhausted() && task == null;
    }
    if (needsPause) {
      LockSupport.parkNanos(this, PAUSE_WITH_NO_ALARM_NANOS);
    }
    return task;
  }

  /** Reserves a permit if there is one and {@code claim} then succeeds. */
  synchronized boolean reserveIf(BooleanSupplier claim) {
    boolean claimed = hasPermit() && claim.getAsBoolean();
    reserved += claimed ? 1 : 0;
    throttleIfExhausted();
    return claimed;
  }

  /** Must follow each reservation that is not refunded. */
  synchronized void started() {
    window.add(clock.now());
    reserved--;
  }

  /** Undoes a reservation. */
  void refund() {
    synchronized (this) {
      reserved--;
    }
    review();
  }

  private boolean hasPermit() {
    return window.count() + reserved < limit || permits() > 0;
  }

  /** Returns how many tasks may start now. */
  synchronized long permits() {
    window.advanceTo(clock.now());
    return Math.max(0, limit - reserved - window.count());
  }

  /** Returns the time until a task may start if this many start before it. */
  synchronized long nanosUntilPermit(long tasksAhead) {
    long now = clock.now();
    window.advanceTo(now);
    long used = window.count() + reserved;
    if (used + tasksAhead < limit) {
      return 0;
    }
    // Each whole window takes as many tasks as the limit.
    long leaving = used + tasksAhead % limit - limit + 1;
    long first = leaving <= 0 ? 0 : window.nanosUntilLeft(leaving, now);
    long wholeWindows = tasksAhead / limit;
    return (long) (first + (double) wholeWindows * window.length());
  }

  /** Returns the limit in words. */
  public synchronized String describe() {
    return "rate limit of " + limit + " in " + Duration.ofNanos(perNanos);
  }

  // Throttling

  /** Returns false if it needed an alarm and got none. It must not throw: the caller has a task. */
  private boolean throttleIfExhausted() {
    try {
      if (alarm == null && !hasPermit()) {
        alarm = clock.set(nanosUntilPermit(0), this::review);
        ready.setThrottled(true);
      }
      return true;
    } catch (RejectedExecutionException | OutOfMemoryError | StackOverflowError noAlarm) {
      return false;
    }
  }

  /** Shows or hides the ready tasks, as the permits now call for. */
  private void review() {
    synchronized (this) {
      cancelAlarm();
      throttleIfExhausted();
      ready.setThrottled(alarm != null);
    }
    if (!ready.hidesTasks() && (dispatcher.holdsTasks() || ready.isClosed())) {
      dispatcher.wakeForAccepted();
      dispatcher.startThreadsForAccepted();
    }
  }
}
