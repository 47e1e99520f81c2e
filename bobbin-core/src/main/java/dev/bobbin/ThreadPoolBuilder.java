package dev.bobbin;

import static java.util.Objects.requireNonNull;

import dev.bobbin.internal.OverloadSettings;
import dev.bobbin.internal.PoolSettings;
import dev.bobbin.internal.agents.Agents;
import dev.bobbin.internal.dispatch.Dispatcher;
import dev.bobbin.internal.futures.ContextSource;
import dev.bobbin.internal.futures.TaskEnvironment;
import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.support.Durations;
import dev.bobbin.internal.support.Reporter;
import dev.bobbin.internal.threads.PoolThreadFactory;
import dev.bobbin.internal.workers.Limits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Describes a {@link ThreadPool} on Bobbin's own queue. Made by {@link ThreadPool#builder}.
 *
 * <p>A bad value is refused where it is given, and a contradiction by {@link #build}, each with an
 * {@link IllegalArgumentException} that names the setting.
 */
public sealed class ThreadPoolBuilder permits SchedulerBuilder {
  private static final int DEFAULT_CAPACITY = 100_000;
  private static final Duration DEFAULT_KEEP_ALIVE = Duration.ofSeconds(60);

  private final String name;
  private int minThreads = Runtime.getRuntime().availableProcessors();
  private int maxThreads = minThreads;
  private int capacity = DEFAULT_CAPACITY;
  private @Nullable Duration keepAlive;
  private boolean neverRetire;
  private Growth growth = Growth.THREADS_FIRST;
  private RejectedExecutionHandler whenFull = Overflow.abort();
  private @Nullable ThreadFactory threadFactory;
  private boolean prestart;
  private @Nullable ContextSource context;
  private final List<Consumer<? super Throwable>> onFailure = new ArrayList<>();
  private boolean helps;
  private boolean steals;
  private @Nullable LongSupplier timeSource;
  private long maxQueueWaitNanos;
  private int rate;
  private long ratePerNanos;
  private int groupRunning = Integer.MAX_VALUE;
  private int groupQueued = Integer.MAX_VALUE;
  private @Nullable Supplier<?> groupBy;
  private PoolMonitor monitor = PoolMonitor.NONE;

  ThreadPoolBuilder(String name) {
    if (requireNonNull(name, "name is null").isBlank()) {
      throw new IllegalArgumentException("name: " + Reporter.quote(name) + " is blank");
    }
    this.name = name;
  }

  /** Sets a fixed number of threads, started on demand. The default is one for each processor. */
  public ThreadPoolBuilder threads(int count) {
    return threads(count, count);
  }

  /** Sets how many threads stay when idle, and how many there may be. They start on demand. */
  public ThreadPoolBuilder threads(int min, int max) {
    Limits.checkThreads(min, max);
    minThreads = min;
    maxThreads = max;
    return this;
  }

  /**
   * Sets how many tasks may wait for a thread. The default is 100,000. Zero accepts a task only if
   * a thread is there for it, and {@link Integer#MAX_VALUE} stands for no bound.
   *
   * <p>Tasks that wait for a key or a retry count too, and may also use the places of idle threads.
   * The pool holds at most its maximum number of threads plus this many tasks.
   */
  public ThreadPoolBuilder queueCapacity(int tasks) {
    Limits.checkCapacity(tasks);
    capacity = tasks;
    return this;
  }

  /** Sets how long a thread above the minimum stays idle. The default is 60 seconds. */
  public ThreadPoolBuilder keepAlive(Duration idle) {
    if (requireNonNull(idle, "keepAlive is null").isNegative() || idle.isZero()) {
      throw new IllegalArgumentException(
          "keepAlive: " + idle + " is not positive. To keep idle threads, use neverRetire().");
    }
    keepAlive = idle;
    return this;
  }

  /** Keeps idle threads, up to the maximum, until shutdown. */
  public ThreadPoolBuilder neverRetire() {
    neverRetire = true;
    return this;
  }

  /** Sets the order of growth. The default is {@link Growth#THREADS_FIRST}. */
  public ThreadPoolBuilder growth(Growth order) {
    growth = requireNonNull(order, "growth is null");
    return this;
  }

  /** Sets what a full pool does with one more task. The default is {@link Overflow#abort}. */
  public ThreadPoolBuilder whenFull(RejectedExecutionHandler handler) {
    whenFull = requireNonNull(handler, "whenFull is null");
    return this;
  }

  /** Sets where threads come from. By default they are non-daemon and named after the pool. */
  public ThreadPoolBuilder threadFactory(ThreadFactory factory) {
    threadFactory = requireNonNull(factory, "threadFactory is null");
    return this;
  }

  /** Has {@link #build} start the minimum number of threads. */
  public ThreadPoolBuilder prestart() {
    prestart = true;
    return this;
  }

  /**
   * Carries a context from each task's submitter to every run of that task, and to its callbacks.
   * Each call adds one: they are restored in this order, and undone in reverse.
   */
  public ThreadPoolBuilder context(TaskContext carried) {
    requireNonNull(carried, "context is null");
    ContextSource added =
        () -> requireNonNull(carried.capture(), "capture() returned null")::restore;
    context = context == null ? added : context.around(added);
    return this;
  }

  /**
   * Has the handler see each task's failure at once, inside that task's context. It takes the place
   * of the uncaught-exception handler and the log; a future still fails. An attempt that is retried
   * is not a failure, and one inside a future of your own making is not seen. Each call adds a
   * handler.
   */
  public ThreadPoolBuilder onFailure(Consumer<? super Throwable> handler) {
    onFailure.add(requireNonNull(handler, "onFailure is null"));
    return this;
  }

  /**
   * Lets a task that waits for a queued task of the same pool run that task itself. This applies to
   * {@code get}, {@code invokeAll}, {@code invokeAny} and {@code map}, with no time limit. The
   * inner task then runs under the outer one's locks and thread-locals.
   */
  public ThreadPoolBuilder helpWhileWaiting() {
    helps = true;
    return this;
  }

  /**
   * Gives each worker a queue for the tasks that it submits, from which idle workers steal. That is
   * faster where tasks submit tasks, and gives up the order between tasks: a worker prefers its own
   * queue to older tasks elsewhere. Tasks from other threads, and tasks with options, use the
   * shared queue. The pool's bound stays exact.
   */
  public ThreadPoolBuilder workStealing() {
    steals = true;
    return this;
  }

  /**
   * Has the pool count as full when a new task would wait longer than this, so that the {@linkplain
   * #whenFull overflow policy} applies. The wait is estimated from the tasks ahead of it, given its
   * priority, its group and the rate limit, and from how fast waiting tasks have been starting. A
   * task that can start at once is never refused for it.
   */
  public ThreadPoolBuilder maxQueueWait(Duration limit) {
    maxQueueWaitNanos = Durations.positiveNanos("maxQueueWait", limit);
    return this;
  }

  /**
   * Lets at most this many tasks start in any window of this length, retries included. After a
   * quiet window, all of them may start at once. Tasks that wait for the limit stay in the queue,
   * and hold no thread.
   */
  public ThreadPoolBuilder rateLimit(int starts, Duration per) {
    ratePerNanos = OverloadSettings.rateWindowNanos("rateLimit", starts, per);
    rate = starts;
    return this;
  }

  /**
   * Sets how many tasks each {@linkplain TaskBuilder#group group} may run at once, and how many may
   * wait. Past that, the {@linkplain #whenFull overflow policy} applies to that group alone. Tasks
   * with no group have no such limits.
   */
  public ThreadPoolBuilder groupLimits(int running, int queued) {
    if (running < 1) {
      throw new IllegalArgumentException("groupLimits: running " + running + " is less than 1");
    }
    if (queued < 0) {
      throw new IllegalArgumentException("groupLimits: queued " + queued + " is negative");
    }
    groupRunning = running;
    groupQueued = queued;
    return this;
  }

  /**
   * Sets where a task that names no {@linkplain TaskBuilder#group group} gets one. It is asked on
   * the submitting thread, and may return null for no group. What it throws reaches the submitter.
   */
  public ThreadPoolBuilder groupBy(Supplier<? extends @Nullable Object> callersGroup) {
    groupBy = requireNonNull(callersGroup, "groupBy is null");
    return this;
  }

  /**
   * Replaces {@link System#nanoTime} for timers, timeouts, back-offs and the rate limit. A {@link
   * ManualTime} tells the pool when it moves. Any other source must never fall, and should keep
   * pace with real time, by which the pool sleeps. A source that is also an {@link
   * java.time.InstantSource} replaces the wall clock too.
   */
  public ThreadPoolBuilder timeSource(LongSupplier nanoTime) {
    timeSource = requireNonNull(nanoTime, "timeSource is null");
    return this;
  }

  /** Sets the monitor, in place of an earlier one. {@link PoolMonitor#andThen} combines them. */
  public ThreadPoolBuilder monitor(PoolMonitor watching) {
    monitor = requireNonNull(watching, "monitor is null");
    return this;
  }

  /**
   * Makes a pool. The builder can be used again.
   *
   * @throws IllegalStateException if {@link #prestart} was asked for and a thread does not start
   */
  public ThreadPool build() {
    return new ThreadPool(this);
  }

  /** Returns the settings for a pool that is not a scheduler. */
  PoolSettings poolSettings() {
    return settings(PoolSettings.Sizing.ANY);
  }

  final PoolSettings settings(PoolSettings.Sizing sizing) {
    // The internal scheduler for timeouts and back-offs must not carry the agents' context.
    boolean isForAlarms = threadFactory instanceof PoolThreadFactory own && own.makesDaemons();
    TaskEnvironment environment =
        new TaskEnvironment(
            context,
            List.copyOf(onFailure),
            Agents.PRESENT && !isForAlarms,
            /* onUsersQueue= */ false);
    OverloadSettings overload =
        new OverloadSettings(
            maxQueueWaitNanos, rate, ratePerNanos, groupRunning, groupQueued, groupBy);
    return new PoolSettings(
        name,
        limits(),
        sizing,
        null,
        threadFactory,
        environment,
        helps,
        steals,
        overload,
        timeSource);
  }

  final RejectedExecutionHandler handler() {
    return whenFull;
  }

  /**
   * Applies the settings that need a constructed pool. It calls nothing that a subclass can
   * override.
   */
  final void finish(ThreadPool pool) {
    pool.parts().observer().setMonitor(pool, monitor);
    if (prestart) {
      startCoreThreads(pool.parts().dispatcher());
    }
  }

  private Limits limits() {
    if (neverRetire && keepAlive != null) {
      throw new IllegalArgumentException("keepAlive: " + keepAlive + " contradicts neverRetire()");
    }
    boolean threadsFirst = growth == Growth.THREADS_FIRST;
    if (!threadsFirst && capacity == Integer.MAX_VALUE && maxThreads > Math.max(1, minThreads)) {
      throw new IllegalArgumentException(
          "growth: QUEUE_FIRST on an unbounded queue never grows from %s threads to the maximum %s."
                  .formatted(minThreads, maxThreads)
              + " Bound queueCapacity or use THREADS_FIRST.");
    }
    Duration idle = keepAlive == null ? DEFAULT_KEEP_ALIVE : keepAlive;
    long idleNanos = neverRetire ? Deadline.FOREVER : TimeUnit.NANOSECONDS.convert(idle);
    return new Limits(minThreads, maxThreads, 0, capacity, idleNanos, false, threadsFirst);
  }

  private void startCoreThreads(Dispatcher pool) {
    try {
      int started = pool.prestartAll();
      if (started < minThreads) {
        throw new IllegalStateException(
            "prestart: the thread factory returned null after %s of %s threads"
                .formatted(started, minThreads));
      }
    } catch (IllegalStateException failure) {
      // The caller never gets the pool, so nobody else could stop the threads that did start.
      pool.shutdown();
      throw failure;
    }
  }
}
