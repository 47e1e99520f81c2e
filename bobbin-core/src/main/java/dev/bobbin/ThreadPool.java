package dev.bobbin;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.bobbin.internal.agents.Agents;
import dev.bobbin.internal.control.NestedWaits;
import dev.bobbin.internal.engine.Engine;
import dev.bobbin.internal.engine.IdleWatch;
import dev.bobbin.internal.engine.Lane;
import dev.bobbin.internal.engine.Overflows;
import dev.bobbin.internal.engine.OwnQueueEngine;
import dev.bobbin.internal.engine.UserQueueEngine;
import dev.bobbin.internal.futures.FutureScope;
import dev.bobbin.internal.futures.Wrapper;
import dev.bobbin.internal.insight.Diagnosis;
import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.support.Durations;
import dev.bobbin.internal.support.Reporter;
import dev.bobbin.internal.threads.PoolThreadFactory;
import dev.bobbin.internal.workers.Crew;
import dev.bobbin.internal.workers.Hooks;
import dev.bobbin.internal.workers.Limits;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A {@link ThreadPoolExecutor} on Bobbin's engine.
 *
 * <pre>{@code
 * try (ThreadPool pool = ThreadPool.builder("thumbnails").threads(2, 16).build()) {
 *   Task<Image> image = pool.task(() -> render(id)).submit();
 * }
 * }</pre>
 *
 * <p>The {@linkplain #builder builder} gives the pool Bobbin's own queue, which is the fast path.
 * The constructors take the JDK's arguments and use the very queue they are given.
 *
 * <p>Only the type is inherited: the superclass never starts a thread or holds a task. Inherited
 * methods behave as the JDK documents them, except that a future which the pool drops is cancelled,
 * a worker survives a task that throws, and a task is refused if no thread exists or can start.
 */
public class ThreadPool extends JdkSubmitMethods implements AutoCloseable {
  final Engine engine;
  final Overflows overflows;
  final FutureScope futures;
  final Features features;
  final Admission admission;
  final Insight insight;

  private final String name;
  private final Crew crew;

  /** Starts to describe a pool. Its threads, errors and log lines will carry this name. */
  public static ThreadPoolBuilder builder(String name) {
    return new ThreadPoolBuilder(name);
  }

  /** Makes a pool on the given queue, with Bobbin's thread factory and the JDK's abort policy. */
  public ThreadPool(
      int corePoolSize,
      int maximumPoolSize,
      long keepAliveTime,
      TimeUnit unit,
      BlockingQueue<Runnable> workQueue) {
    this(corePoolSize, maximumPoolSize, keepAliveTime, unit, workQueue, new AbortPolicy());
  }

  /** Makes a pool on the given queue, with the JDK's abort policy. */
  public ThreadPool(
      int corePoolSize,
      int maximumPoolSize,
      long keepAliveTime,
      TimeUnit unit,
      BlockingQueue<Runnable> workQueue,
      ThreadFactory threadFactory) {
    this(
        corePoolSize,
        maximumPoolSize,
        keepAliveTime,
        unit,
        workQueue,
        threadFactory,
        new AbortPolicy());
  }

  /** Makes a pool on the given queue, with Bobbin's thread factory. */
  public ThreadPool(
      int corePoolSize,
      int maximumPoolSize,
      long keepAliveTime,
      TimeUnit unit,
      BlockingQueue<Runnable> workQueue,
      RejectedExecutionHandler handler) {
    this(
        new PoolSettings(
            jdkLimits(corePoolSize, maximumPoolSize, keepAliveTime, unit),
            requireNonNull(workQueue, "workQueue is null"),
            null,
            handler));
  }

  /** Makes a pool on the given queue. */
  public ThreadPool(
      int corePoolSize,
      int maximumPoolSize,
      long keepAliveTime,
      TimeUnit unit,
      BlockingQueue<Runnable> workQueue,
      ThreadFactory threadFactory,
      RejectedExecutionHandler handler) {
    this(
        new PoolSettings(
            jdkLimits(corePoolSize, maximumPoolSize, keepAliveTime, unit),
            requireNonNull(workQueue, "workQueue is null"),
            requireNonNull(threadFactory, "threadFactory is null"),
            handler));
  }

  ThreadPool(PoolSettings settings) {
    this(settings, null);
  }

  @SuppressWarnings("this-escape") // No hook is called before the first task or the shutdown.
  ThreadPool(PoolSettings settings, @Nullable LongSupplier timeSource) {
    this.name = settings.name();
    ThreadFactory factory =
        requireNonNullElseGet(
            settings.threadFactory(), () -> new PoolThreadFactory(name, /* daemons= */ false));
    BlockingQueue<Runnable> queue = settings.queue();
    Reporter reporter = new Reporter(name);
    this.engine =
        queue == null
            ? new OwnQueueEngine(settings.limits(), factory, new SubclassHooks(), reporter)
            : new UserQueueEngine(queue, settings.limits(), factory, new SubclassHooks(), reporter);
    this.crew = engine.crew();
    NestedWaits waits = new NestedWaits(engine, settings.helps() ? this::help : null);
    this.futures = new FutureScope(reporter, engine.counts(), settings.surroundings(), waits);
    this.features = new Features(this, name, settings.helps(), timeSource);
    this.overflows = new Overflows(engine, futures.nestedRuns, features::ended);
    if (futures.encloses) {
      engine.encloseOffers(futures::enclose);
    }
    this.admission = new Admission(this, engine, settings.handler());
    this.insight = new Insight(this, engine);
  }

  private static Limits jdkLimits(int core, int max, long keepAlive, TimeUnit unit) {
    return new Limits(
        core, max, 0, 0, requireNonNull(unit, "unit is null").toNanos(keepAlive), false, false);
  }

  /** Returns the name given to the builder, or {@code bobbin-N} for a pool from a constructor. */
  public String name() {
    return name;
  }

  @Override
  final Engine engine() {
    return engine;
  }

  @Override
  final FutureScope futures() {
    return futures;
  }

  @Override
  final boolean isSubclassed() {
    Class<?> type = getClass();
    return type != ThreadPool.class && type != SingleThreadPool.class && type != Scheduler.class;
  }

  /** Returns the pool itself, or the one behind a class proxy, whose own fields are empty. */
  static ThreadPool unproxied(ThreadPool pool) {
    return pool.engine != null ? pool : pool.task(() -> {}).pool;
  }

  // Submitting

  @Override
  public void execute(Runnable task) {
    // The result is not used, as its cast would read the task: see Chunk.slots.
    requireNonNull(task, "task is null");
    admission.admit(futures.enclose(asQueued(task)));
  }

  private void help(Runnable task, long queuedAt) {
    overflows.runNested(task, queuedAt);
  }

  /** Describes a task, for {@link TaskBuilder#submit} to submit. */
  public <T extends @Nullable Object> TaskBuilder<T> task(Callable<T> body) {
    return new TaskBuilder<>(this, requireNonNull(body, "task is null"));
  }

  /** Describes a task with no result, for {@link TaskBuilder#submit} to submit. */
  public TaskBuilder<@Nullable Void> task(Runnable body) {
    return new TaskBuilder<@Nullable Void>(
        this, new Wrapper.WithResult<@Nullable Void>(body, null));
  }

  /** Returns the tasks of one {@linkplain TaskBuilder#key key}, to count, cancel or resume. */
  public KeyedTasks tasksOf(Object key) {
    return new KeyedTasks(features.controls("tasksOf").keys, requireNonNull(key, "key is null"));
  }

  /**
   * Applies a function to each item, on this pool. Items are pulled by the thread that reads the
   * results, and only as far ahead as {@link Results#inFlight} allows, so there may be no end to
   * them. For a stream, pass {@code stream::iterator}.
   */
  public <T extends @Nullable Object, R extends @Nullable Object> Results<R> map(
      Iterable<T> items, Results.Mapper<? super T, ? extends R> function) {
    return new Results<>(
        this, requireNonNull(items, "items is null"), requireNonNull(function, "function is null"));
  }

  @Override
  final <T extends @Nullable Object> Task<T> newTask(Callable<T> body) {
    // A task that a worker may help with has to be found in the queue at once.
    return features.helps
        ? new LaneTask<>(features.controls("helpWhileWaiting"), Lane.NORMAL, body)
        : new PoolTask<>(futures, body);
  }

  @Override
  final <T extends @Nullable Object> Task<T> newTask(Runnable body, T result) {
    return features.helps
        ? newTask(new Wrapper.WithResult<>(body, result))
        : new PoolTask<>(futures, body, result);
  }

  // Sizes

  /**
   * Sets the core and maximum sizes in one step, in either direction. New threads start at once for
   * tasks that wait, and surplus threads finish their task first. Bad values change nothing.
   */
  public void resize(int min, int max) {
    engine.changeLimits(limits -> limits.withThreads(min, max));
  }

  /**
   * Sets how many tasks may wait. Shrinking drops nothing: the pool is full until it has drained.
   *
   * @throws UnsupportedOperationException if the pool runs on a user's queue
   */
  public void setQueueCapacity(int tasks) {
    engine.requireOwnQueue("setQueueCapacity");
    engine.changeLimits(limits -> limits.withCapacity(tasks));
  }

  /** Returns how many tasks may wait, or {@link Integer#MAX_VALUE} if there is no bound. */
  public int getQueueCapacity() {
    return engine.capacity();
  }

  @Override
  public void setRejectedExecutionHandler(RejectedExecutionHandler handler) {
    admission.setHandler(handler);
  }

  @Override
  public RejectedExecutionHandler getRejectedExecutionHandler() {
    return admission.handler();
  }

  /** Refuses an overflow policy that would add threads, if this pool cannot have one. */
  void checkMayGrow(String policy) {
    engine.requireOwnQueue(policy);
  }

  // The queue

  /**
   * Returns the queue given to the constructor, or else a live, mutable view of the tasks that wait
   * for a thread. Adding to that view submits a task, without the overflow policy.
   */
  @Override
  public BlockingQueue<Runnable> getQueue() {
    return waitingTasks();
  }

  /** Returns the size of {@link #getQueue}. */
  public int getQueueSize() {
    return waitingTasks().size();
  }

  @Override
  BlockingQueue<Runnable> waitingTasks() {
    return engine.queue();
  }

  @Override
  public boolean remove(Runnable task) {
    boolean removed =
        waitingTasks().remove(task)
            || (Agents.WRAP_EVERY_TASK && task != null && waitingTasks().remove(Agents.wrap(task)));
    if (removed) {
      engine.noteRemoval(task);
    }
    crew.tryTerminate();
    return removed;
  }

  @Override
  public void purge() {
    engine.purge();
    crew.tryTerminate();
  }

  // Seeing inside

  /** Returns the pool's figures. They are always kept, and cheap to read. */
  public PoolStats stats() {
    return insight.stats();
  }

  /** Returns what each thread is doing, in order of name. */
  public List<WorkerInfo> workers() {
    return insight.workers();
  }

  /**
   * Says what the pool is doing, as in {@code all 16 threads are blocked in com.acme.Db.query; 480
   * tasks wait}. It takes the stacks of up to 64 threads. The words are for people, and may change.
   */
  public String diagnose() {
    return Diagnosis.of(engine);
  }

  /** Replaces the monitor that was last set, here or by the builder. */
  public void setMonitor(PoolMonitor monitor) {
    insight.setMonitor(monitor);
  }

  /** Returns the monitor that was last set, or {@link PoolMonitor#NONE}. */
  public PoolMonitor getMonitor() {
    return insight.monitor();
  }

  /**
   * Adds a monitor beside the one that is set, so that a library and its user can each have one.
   */
  public void addMonitor(PoolMonitor monitor) {
    insight.addMonitor(monitor);
  }

  /** Undoes {@link #addMonitor}. A task that has started still tells that monitor of its end. */
  public void removeMonitor(PoolMonitor monitor) {
    insight.removeMonitor(monitor);
  }

  /**
   * Shows the pool in JMX until it terminates, as the {@link PoolMXBean} named {@code
   * dev.bobbin:type=ThreadPool,name="NAME"}.
   *
   * @throws IllegalStateException if another pool of this name is there
   */
  public void registerMBean() {
    insight.registerBean();
  }

  /** From now on logs a task that has run for this long, with its stack, at most once a minute. */
  public void warnOfLongTasks(Duration limit) {
    insight.warn(new LongTaskWarning(this, Durations.positiveNanos("limit", limit)));
  }

  /** From now on logs a queue that stays nine tenths full for this long, at most once a minute. */
  public void warnOfFullQueue(Duration limit) {
    insight.warn(new FullQueueWarning(this, Durations.positiveNanos("limit", limit)));
  }

  // Pausing

  /**
   * Starts no more tasks until {@link #resume} or shutdown. Running tasks finish, and new ones are
   * queued. This and the next three methods need Bobbin's own queue.
   */
  public void pause() {
    engine.requireOwnQueue("pause").pause();
  }

  /** Ends a pause, if there is one. */
  public void resume() {
    engine.requireOwnQueue("resume").resume();
  }

  /** Whether the pool is paused. */
  public boolean isPaused() {
    return engine.requireOwnQueue("isPaused").isPaused();
  }

  /**
   * Waits until no task is queued, running, waiting on a key or backing off, and their callbacks
   * have run. A scheduler's timers count once they are due.
   *
   * @return false if the time ran out first
   * @throws IllegalStateException if one of the pool's own tasks calls this
   */
  public boolean awaitIdle(Duration timeout) throws InterruptedException {
    long nanos = NANOSECONDS.convert(requireNonNull(timeout, "timeout is null"));
    checkNotOwnTask("is never idle while its own task waits for that.");
    return awaitIdle(engine.requireOwnQueue("awaitIdle").idleWatch, nanos);
  }

  boolean awaitIdle(IdleWatch tasks, long nanos) throws InterruptedException {
    return tasks.await(nanos);
  }

  // Ending

  /**
   * Shuts down, cancels pending timers, and gives the queued and running tasks the grace period to
   * finish. During that time the pool's own tasks may still submit follow-ups. Then, or when the
   * caller is interrupted, it cancels the rest, interrupts what runs, and returns within a moment.
   *
   * @throws IllegalStateException after shutting down, if one of the pool's own tasks calls this
   */
  public StopReport stop(Duration grace) {
    return stop(grace, /* finishQueue= */ true);
  }

  /**
   * Like {@link #stop}, but cancels what is queued at once: the time is all for what is running.
   */
  public StopReport stopAfterRunning(Duration grace) {
    return stop(grace, /* finishQueue= */ false);
  }

  private StopReport stop(Duration grace, boolean finishQueue) {
    Deadline deadline = Deadline.after(Stop.nanos(grace));
    if (crew.currentWorker() != null) {
      close();
    }
    return features.stop(deadline, finishQueue);
  }

  /** Refuses new tasks, and returns the timers that it cancels. */
  List<Runnable> cancelPendingTimers() {
    engine.refuseNewTasks();
    return List.of();
  }

  private void checkNotOwnTask(String complaint) {
    if (crew.currentWorker() != null) {
      throw new IllegalStateException(engine.reporter().say(complaint));
    }
  }

  @Override
  public void shutdown() {
    engine.shutdown();
  }

  /** Hands the unstarted tasks back as they are, so that the caller may run them elsewhere. */
  @Override
  public List<Runnable> shutdownNow() {
    return engine.shutdownNow();
  }

  /**
   * Shuts down and waits until every task has run. If interrupted, it interrupts the running tasks,
   * drops the queued ones, waits for the threads to end, and returns with the interrupt set.
   *
   * @throws IllegalStateException after shutting down, if one of the pool's own tasks calls this
   */
  @Override
  public void close() {
    shutdown();
    checkNotOwnTask("is shut down, but its own task cannot wait for it to end.");
    Stop.awaitForClose(this);
  }

  /** Lets the engine, from another package, call the protected methods. */
  private final class SubclassHooks implements Hooks {
    @Override
    public void beforeExecute(Thread thread, Runnable task) {
      ThreadPool.this.beforeExecute(thread, task);
    }

    @Override
    public void afterExecute(Runnable task, @Nullable Throwable failure) {
      features.ended(task, failure);
      ThreadPool.this.afterExecute(task, failure);
    }

    @Override
    public void terminated() {
      try {
        insight.terminated();
        features.alarms.release();
      } finally {
        ThreadPool.this.terminated();
      }
    }
  }
}
