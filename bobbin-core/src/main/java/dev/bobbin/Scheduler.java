package dev.bobbin;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.bobbin.internal.PoolSettings;
import dev.bobbin.internal.dispatch.NumberedTask;
import dev.bobbin.internal.futures.Wrapper;
import dev.bobbin.internal.timers.PeriodicTimer;
import dev.bobbin.internal.timers.RepeatPolicy;
import dev.bobbin.internal.timers.Timer;
import dev.bobbin.internal.timers.TimerOptions;
import dev.bobbin.internal.timers.TimerQueueView;
import dev.bobbin.internal.timers.Timers;
import dev.bobbin.internal.workers.Limits;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A {@link ThreadPool} that also runs tasks after a delay, or periodically. It has the constructors
 * and methods of {@link ScheduledThreadPoolExecutor}.
 *
 * <p>Nothing fires early. Timers come due in order of deadline, and ties in the order scheduled.
 * Runs of one periodic task never overlap. A cancelled timer is always removed.
 *
 * <p>Made by a constructor, it never has more threads than its core size, or one. From the {@link
 * #builder} it can grow, so that one slow task does not hold up the other timers.
 */
public class Scheduler extends ThreadPool implements ScheduledExecutorService {
  /** As in the JDK's scheduler. */
  private static final long KEEP_ALIVE_NANOS = MILLISECONDS.toNanos(10);

  private final Timers timers;
  private final BlockingQueue<Runnable> queue;
  private final boolean heldToCoreSize;

  // Settings that change nothing, and are kept for their getters.
  private volatile int statedMaximum = Integer.MAX_VALUE;
  private volatile boolean removeOnCancel;

  /** Starts to describe a scheduler. Its threads, errors and log lines will carry this name. */
  public static SchedulerBuilder builder(String name) {
    return new SchedulerBuilder(name);
  }

  /** Makes a scheduler with Bobbin's thread factory and the JDK's abort policy. */
  public Scheduler(int corePoolSize) {
    this(corePoolSize, new AbortPolicy());
  }

  /** Makes a scheduler with the JDK's abort policy. */
  public Scheduler(int corePoolSize, ThreadFactory threadFactory) {
    this(corePoolSize, threadFactory, new AbortPolicy());
  }

  /** Makes a scheduler with Bobbin's thread factory. */
  public Scheduler(int corePoolSize, RejectedExecutionHandler handler) {
    this(jdkSettings(corePoolSize, null), handler, TimerOptions.DEFAULTS);
  }

  /** Makes a scheduler. */
  public Scheduler(
      int corePoolSize, ThreadFactory threadFactory, RejectedExecutionHandler handler) {
    this(
        jdkSettings(corePoolSize, requireNonNull(threadFactory, "threadFactory is null")),
        handler,
        TimerOptions.DEFAULTS);
  }

  /** Makes a scheduler as the builder describes it, for a subclass that overrides hooks. */
  @SuppressWarnings("this-escape") // No hook is called before the first task or the shutdown.
  protected Scheduler(SchedulerBuilder builder) {
    this(
        requireNonNull(builder, "builder is null").settings(PoolSettings.Sizing.ANY),
        builder.handler(),
        builder.timerOptions());
    builder.finish(this);
  }

  @SuppressWarnings("this-escape") // It calls nothing that users can override.
  private Scheduler(PoolSettings settings, RejectedExecutionHandler handler, TimerOptions options) {
    super(settings, handler);
    this.timers = parts().timers().open(options);
    this.queue = new TimerQueueView(timers);
    this.heldToCoreSize = settings.sizing() == PoolSettings.Sizing.CORE_SIZE;
    parts().overflows().evictOnly(timers::hadNoDelay);
    parts().admission().purgeWhenFull(timers::purgeDue);
  }

  private static PoolSettings jdkSettings(int core, @Nullable ThreadFactory factory) {
    int capacity = TimerOptions.DEFAULTS.maxPending();
    Limits limits = new Limits(core, Math.max(1, core), 0, capacity, KEEP_ALIVE_NANOS, false, true);
    return PoolSettings.likeTheJdk(limits, PoolSettings.Sizing.CORE_SIZE, null, factory);
  }

  // Scheduling

  @Override
  public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
    long nanos = unit.toNanos(delay);
    Timer<@Nullable Void> timer = new Timer<>(timers, task, deadline(nanos));
    return enter(timer, decorateTask(task, timer), nanos);
  }

  @Override
  public <V extends @Nullable Object> ScheduledFuture<V> schedule(
      Callable<V> task, long delay, TimeUnit unit) {
    long nanos = unit.toNanos(delay);
    Timer<V> timer = new Timer<>(timers, task, deadline(nanos));
    return enter(timer, decorateTask(task, timer), nanos);
  }

  @Override
  public ScheduledFuture<?> scheduleAtFixedRate(
      Runnable task, long initialDelay, long period, TimeUnit unit) {
    return repeat(task, initialDelay, period, unit, timers.options.fixedRate());
  }

  @Override
  public ScheduledFuture<?> scheduleWithFixedDelay(
      Runnable task, long initialDelay, long delay, TimeUnit unit) {
    return repeat(task, initialDelay, delay, unit, RepeatPolicy.FIXED_DELAY);
  }

  /** Runs a task once, after a delay. */
  public ScheduledFuture<?> schedule(Runnable task, Duration delay) {
    return schedule(task, nanos(delay), NANOSECONDS);
  }

  /** Runs a task once, after a delay. */
  public <V extends @Nullable Object> ScheduledFuture<V> schedule(
      Callable<V> task, Duration delay) {
    return schedule(task, nanos(delay), NANOSECONDS);
  }

  /** Starts a run in every period. After an overrun, see {@link SchedulerBuilder#missedRuns}. */
  public ScheduledFuture<?> scheduleAtFixedRate(
      Runnable task, Duration initialDelay, Duration period) {
    return scheduleAtFixedRate(task, nanos(initialDelay), nanos(period), NANOSECONDS);
  }

  /** Starts each run {@code delay} after the end of the one before. */
  public ScheduledFuture<?> scheduleWithFixedDelay(
      Runnable task, Duration initialDelay, Duration delay) {
    return scheduleWithFixedDelay(task, nanos(initialDelay), nanos(delay), NANOSECONDS);
  }

  /** Schedules a task with no delay. What it throws goes to the uncaught-exception handler. */
  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The timer reports its own failure.
  public void execute(Runnable submitted) {
    Runnable task = asQueued(submitted);
    Timer<@Nullable Void> timer = Timer.unobserved(timers, task, deadline(0));
    // A task with options is never decorated: a wrapper would hide its key and its retries.
    RunnableScheduledFuture<@Nullable Void> visibleTask =
        task instanceof NumberedTask ? timer : decorateTask(task, timer);
    if (timer.equals(visibleTask) && task instanceof Task) {
      timers.makeWayFor(timer);
      admit(task);
    } else {
      enter(timer, visibleTask, 0);
    }
  }

  @Override
  public Future<?> submit(Runnable task) {
    return schedule(task, 0, NANOSECONDS);
  }

  @Override
  public <T extends @Nullable Object> Future<T> submit(Runnable task, T result) {
    return schedule(new Wrapper.WithResult<>(task, result), 0, NANOSECONDS);
  }

  @Override
  public <T extends @Nullable Object> Future<T> submit(Callable<T> task) {
    return schedule(task, 0, NANOSECONDS);
  }

  /**
   * Lets a subclass wrap a timer. What it returns is what is queued, run and given to the caller.
   */
  protected <V extends @Nullable Object> RunnableScheduledFuture<V> decorateTask(
      Runnable runnable, RunnableScheduledFuture<V> task) {
    return task;
  }

  /**
   * Lets a subclass wrap a timer. What it returns is what is queued, run and given to the caller.
   */
  protected <V extends @Nullable Object> RunnableScheduledFuture<V> decorateTask(
      Callable<V> callable, RunnableScheduledFuture<V> task) {
    return task;
  }

  private ScheduledFuture<?> repeat(
      Runnable task, long initialDelay, long period, TimeUnit unit, RepeatPolicy policy) {
    requireNonNull(task, "task is null");
    long first = unit.toNanos(initialDelay);
    if (period <= 0) {
      throw new IllegalArgumentException("period: " + period + " " + unit + " is not positive");
    }
    Timer<@Nullable Void> timer =
        new PeriodicTimer(timers, task, deadline(first), unit.toNanos(period), policy);
    return enter(timer, decorateTask(task, timer), first);
  }

  private <V extends @Nullable Object> ScheduledFuture<V> enter(
      Timer<V> timer, RunnableScheduledFuture<V> visibleTask, long delayNanos) {
    requireNonNull(visibleTask, "decorateTask returned null");
    timer.decorateAs(visibleTask);
    if (delayNanos <= 0 && !timer.isPeriodic()) {
      timers.makeWayFor(timer);
      timers.noteNoDelay(timer);
      admit(visibleTask);
    } else {
      parts().admission().admitForLater(visibleTask, () -> timers.schedule(timer), this);
    }
    return visibleTask;
  }

  private long deadline(long delayNanos) {
    return Timers.plus(timers.now(), delayNanos);
  }

  private static long nanos(Duration time) {
    return NANOSECONDS.convert(requireNonNull(time, "delay or period is null"));
  }

  // Sizes

  @Override
  public void resize(int min, int max) {
    Limits.checkThreads(min, max);
    super.resize(min, heldToCoreSize ? Math.max(1, min) : max);
    statedMaximum = max;
  }

  @Override
  public void setCorePoolSize(int size) {
    resize(size, getMaximumPoolSize());
  }

  /** On a scheduler from a constructor, this only bounds the core size, as in the JDK. */
  @Override
  public void setMaximumPoolSize(int size) {
    resize(getCorePoolSize(), size);
  }

  @Override
  public int getMaximumPoolSize() {
    return heldToCoreSize ? statedMaximum : super.getMaximumPoolSize();
  }

  // Policies

  /** Sets whether periodic tasks go on after {@code shutdown}. The default is false. */
  public void setContinueExistingPeriodicTasksAfterShutdownPolicy(boolean value) {
    timers.shutdown.setPeriodicRunAfterShutdown(value);
  }

  /** Returns whether periodic tasks go on after {@code shutdown}. */
  public boolean getContinueExistingPeriodicTasksAfterShutdownPolicy() {
    return timers.shutdown.periodicRunAfterShutdown();
  }

  /**
   * Sets whether timers that are not yet due still run after {@code shutdown}. The default is true.
   */
  public void setExecuteExistingDelayedTasksAfterShutdownPolicy(boolean value) {
    timers.shutdown.setDelayedRunAfterShutdown(value);
  }

  /** Returns whether timers that are not yet due still run after {@code shutdown}. */
  public boolean getExecuteExistingDelayedTasksAfterShutdownPolicy() {
    return timers.shutdown.delayedRunAfterShutdown();
  }

  /** Changes only what the getter says: a cancelled timer is always removed. */
  public void setRemoveOnCancelPolicy(boolean value) {
    removeOnCancel = value;
  }

  /** Returns what was last set, or false. */
  public boolean getRemoveOnCancelPolicy() {
    return removeOnCancel;
  }

  @Override
  BlockingQueue<Runnable> waitingTasks() {
    return queue;
  }
}
