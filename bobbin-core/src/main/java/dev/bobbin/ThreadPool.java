package dev.bobbin;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.bobbin.internal.OverloadSettings;
import dev.bobbin.internal.Pool;
import dev.bobbin.internal.PoolSettings;
import dev.bobbin.internal.Submissions;
import dev.bobbin.internal.admission.Admission;
import dev.bobbin.internal.admission.OverflowPolicy;
import dev.bobbin.internal.agents.Agents;
import dev.bobbin.internal.bulk.InvokeAll;
import dev.bobbin.internal.bulk.InvokeAny;
import dev.bobbin.internal.dispatch.Dispatcher;
import dev.bobbin.internal.dispatch.PoolScope;
import dev.bobbin.internal.futures.TaskFuture;
import dev.bobbin.internal.observe.Diagnosis;
import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.support.Durations;
import dev.bobbin.internal.timers.Timers;
import dev.bobbin.internal.workers.Hooks;
import dev.bobbin.internal.workers.Limits;
import dev.bobbin.internal.workers.RunState;
import dev.bobbin.internal.workers.WorkerSet;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A {@link ThreadPoolExecutor} with Bobbin's own implementation.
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
 *
 * <p>As in the JDK, a submission that throws {@link StackOverflowError} may have queued its task.
 * The error costs no other task, and leaves the pool working.
 */
public class ThreadPool extends ThreadPoolExecutor {
  private final Pool parts;
  private final Dispatcher dispatcher;
  private final WorkerSet workers;
  private final Admission admission;
  private final PoolScope scope;
  private final Submissions submissions;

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
    this(jdkSettings(corePoolSize, maximumPoolSize, keepAliveTime, unit, workQueue, null), handler);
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
        jdkSettings(
            corePoolSize,
            maximumPoolSize,
            keepAliveTime,
            unit,
            workQueue,
            requireNonNull(threadFactory, "threadFactory is null")),
        handler);
  }

  /**
   * Makes a pool on Bobbin's own queue, for a subclass that overrides hooks such as {@link
   * #beforeExecute}. Tasks with options, and the items of {@link #map}, do not pass through {@link
   * #execute}.
   *
   * @throws IllegalArgumentException if the builder describes a scheduler
   */
  @SuppressWarnings("this-escape") // No hook is called before the first task or the shutdown.
  protected ThreadPool(ThreadPoolBuilder builder) {
    this(requireNonNull(builder, "builder is null").poolSettings(), builder.handler());
    builder.finish(this);
  }

  @SuppressWarnings("this-escape") // As above.
  ThreadPool(PoolSettings settings, RejectedExecutionHandler handler) {
    super(0, 1, 0, NANOSECONDS, new SynchronousQueue<>());
    parts = new Pool(settings, isSubclassed() ? new SubclassHooks() : null);
    dispatcher = parts.dispatcher();
    workers = dispatcher.workers();
    admission = parts.admission();
    scope = parts.scope();
    submissions = new Submissions(parts, isSubclassed() ? getClass() : null);
    useHandler(handler);
    if (settings.timeSource() instanceof ManualTime time) {
      time.drive(parts);
    }
  }

  private static PoolSettings jdkSettings(
      int core,
      int max,
      long keepAlive,
      TimeUnit unit,
      BlockingQueue<Runnable> queue,
      @Nullable ThreadFactory factory) {
    long nanos = requireNonNull(unit, "unit is null").toNanos(keepAlive);
    Limits limits = new Limits(core, max, 0, 0, nanos, false, false);
    return PoolSettings.likeTheJdk(
        limits, PoolSettings.Sizing.ANY, requireNonNull(queue, "workQueue is null"), factory);
  }

  /** Returns the name given to the builder, or {@code bobbin-N} for a pool from a constructor. */
  public String name() {
    return parts.settings().name();
  }

  final Pool parts() {
    return parts;
  }

  /** Whether the pool's class is a user's. */
  final boolean isSubclassed() {
    return getClass() != ThreadPool.class && getClass() != Scheduler.class;
  }

  /** Returns the pool itself, or the one behind a class proxy, whose own fields are empty. */
  static ThreadPool unproxied(ThreadPool pool) {
    return pool.parts != null ? pool : pool.task(() -> {}).pool();
  }

  // Submitting

  @Override
  public void execute(Runnable task) {
    // The result is left unused: casting it would read the task's header, on a cache line that a
    // worker may be writing.
    requireNonNull(task, "task is null");
    admit(scope.withContext(asQueued(task)));
  }

  final Runnable asQueued(Runnable task) {
    return submissions.asQueued(task);
  }

  final void admit(Runnable task) {
    admission.admit(task, this);
  }

  @Override
  public Future<?> submit(Runnable task) {
    return executed(futureFor(task, null));
  }

  @Override
  public <T extends @Nullable Object> Future<T> submit(Runnable task, T result) {
    return executed(futureFor(task, result));
  }

  @Override
  public <T extends @Nullable Object> Future<T> submit(Callable<T> task) {
    return executed(futureFor(task));
  }

  private <T extends @Nullable Object> Future<T> executed(RunnableFuture<T> future) {
    execute(future);
    return future;
  }

  // Only a subclass can override newTaskFor. Other pools skip it, and its thread-local write.

  private <T extends @Nullable Object> RunnableFuture<T> futureFor(Callable<T> body) {
    return isSubclassed()
        ? newTaskFor(requireNonNull(body, "task is null"))
        : parts.newTask(body, TaskFuture.RESULT_OF_CALL);
  }

  @SuppressWarnings("NullAway") // The result is null only where T allows it.
  private <T extends @Nullable Object> RunnableFuture<T> futureFor(
      Runnable body, @Nullable T result) {
    return isSubclassed()
        ? newTaskFor(requireNonNull(body, "task is null"), result)
        : parts.newTask(body, result);
  }

  /** Returns a {@link Task}. */
  @Override
  protected <T extends @Nullable Object> RunnableFuture<T> newTaskFor(Callable<T> body) {
    return submissions.newTask(body, TaskFuture.RESULT_OF_CALL);
  }

  /** Returns a {@link Task}. */
  @Override
  protected <T extends @Nullable Object> RunnableFuture<T> newTaskFor(Runnable body, T result) {
    return submissions.newTask(body, result);
  }

  @Override
  public <T extends @Nullable Object> List<Future<T>> invokeAll(
      Collection<? extends Callable<T>> tasks) throws InterruptedException {
    return InvokeAll.run(this, tasks, this::futureFor, Deadline.FOREVER);
  }

  @Override
  public <T extends @Nullable Object> List<Future<T>> invokeAll(
      Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
      throws InterruptedException {
    return InvokeAll.run(this, tasks, this::futureFor, unit.toNanos(timeout));
  }

  @Override
  public <T extends @Nullable Object> T invokeAny(Collection<? extends Callable<T>> tasks)
      throws InterruptedException, ExecutionException {
    try {
      return new InvokeAny<T>(this, scope, this::futureFor).run(tasks, Deadline.FOREVER);
    } catch (TimeoutException impossible) {
      throw new AssertionError("A wait with no end timed out", impossible);
    }
  }

  @Override
  public <T extends @Nullable Object> T invokeAny(
      Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    return new InvokeAny<T>(this, scope, this::futureFor).run(tasks, unit.toNanos(timeout));
  }

  /** Describes a task, for {@link TaskBuilder#submit} to submit. */
  public <T extends @Nullable Object> TaskBuilder<T> task(Callable<T> body) {
    return new TaskBuilder<>(this, body, /* bodyIsCallable= */ true);
  }

  /** Describes a task with no result, for {@link TaskBuilder#submit} to submit. */
  public TaskBuilder<@Nullable Void> task(Runnable body) {
    return new TaskBuilder<@Nullable Void>(this, body, /* bodyIsCallable= */ false);
  }

  /**
   * Returns an executor that gives this pool each task with a {@linkplain TaskBuilder#key key}. A
   * failure is reported as from {@link #execute}.
   */
  public Executor executorForKey(Object key) {
    return executorFor("executorForKey", requireNonNull(key, "key is null"), null);
  }

  /** Like {@link #executorForKey}, for a {@linkplain TaskBuilder#group group}. */
  public Executor executorForGroup(Object group) {
    return executorFor("executorForGroup", null, requireNonNull(group, "group is null"));
  }

  private Executor executorFor(String feature, @Nullable Object key, @Nullable Object group) {
    UnaryOperator<Runnable> wrapper = parts.optionTasks().wrapperFor(feature, key, group);
    return task -> admit(wrapper.apply(task));
  }

  /** Returns the tasks of one {@linkplain TaskBuilder#key key}, to count, cancel or resume. */
  public KeyedTasks tasksOf(Object key) {
    return new KeyedTasks(parts.optionTasks().mailboxes(), requireNonNull(key, "key is null"));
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

  // Sizes

  /**
   * Sets the core and maximum sizes in one step, in either direction. New threads start at once for
   * tasks that wait, and surplus threads finish their task first. Bad values change nothing.
   */
  public void resize(int min, int max) {
    parts.checkMayResize(min, max);
    dispatcher.changeLimits(limits -> limits.withThreads(min, max));
    parts.timers().ifPresent(Timers::wakeThread);
  }

  @Override
  public void setCorePoolSize(int size) {
    parts.checkMayResize(size, 1);
    dispatcher.changeLimits(limits -> limits.withThreads(size, limits.max()));
    parts.timers().ifPresent(Timers::wakeThread);
  }

  @Override
  public int getCorePoolSize() {
    return workers.limits().core();
  }

  @Override
  public void setMaximumPoolSize(int size) {
    parts.checkMayResize(1, size);
    dispatcher.changeLimits(limits -> limits.withThreads(limits.core(), size));
  }

  @Override
  public int getMaximumPoolSize() {
    return workers.limits().max();
  }

  @Override
  public void setKeepAliveTime(long time, TimeUnit unit) {
    workers.changeLimits(limits -> limits.withKeepAlive(unit.toNanos(time), limits.coreTimesOut()));
  }

  @Override
  public long getKeepAliveTime(TimeUnit unit) {
    return unit.convert(workers.limits().keepAliveNanos(), NANOSECONDS);
  }

  @Override
  public void allowCoreThreadTimeOut(boolean allowed) {
    workers.changeLimits(limits -> limits.withKeepAlive(limits.keepAliveNanos(), allowed));
    parts.timers().ifPresent(Timers::wakeThread);
  }

  @Override
  public boolean allowsCoreThreadTimeOut() {
    return workers.limits().coreTimesOut();
  }

  @Override
  public boolean prestartCoreThread() {
    return dispatcher.prestart();
  }

  @Override
  public int prestartAllCoreThreads() {
    return dispatcher.prestartAll();
  }

  @Override
  public void setThreadFactory(ThreadFactory threadFactory) {
    workers.setThreadFactory(requireNonNull(threadFactory, "threadFactory is null"));
  }

  @Override
  public ThreadFactory getThreadFactory() {
    return workers.threadFactory();
  }

  /**
   * Sets how many tasks may wait. Shrinking drops nothing: the pool is full until it has drained.
   *
   * @throws UnsupportedOperationException if the pool runs on a user's queue
   */
  public void setQueueCapacity(int tasks) {
    dispatcher.requireOwnQueue("setQueueCapacity");
    dispatcher.changeLimits(limits -> limits.withCapacity(tasks));
  }

  /** Returns how many tasks may wait, or {@link Integer#MAX_VALUE} if there is no bound. */
  public int getQueueCapacity() {
    return dispatcher.capacity();
  }

  /**
   * Sets or changes the {@linkplain ThreadPoolBuilder#rateLimit rate limit}. Starts that are still
   * in the window of an earlier limit count against it.
   *
   * @throws UnsupportedOperationException if the pool runs on a user's queue
   */
  public void setRateLimit(int starts, Duration per) {
    long nanos = OverloadSettings.rateWindowNanos("setRateLimit", starts, per);
    parts.optionTasks().rateLimiter("setRateLimit").set(starts, nanos);
  }

  /** Takes the rate limit off, if there is one. */
  public void removeRateLimit() {
    parts.optionTasks().rateLimiter("removeRateLimit").remove();
  }

  @Override
  public void setRejectedExecutionHandler(RejectedExecutionHandler handler) {
    useHandler(handler);
  }

  private void useHandler(RejectedExecutionHandler handler) {
    OverflowPolicy policy =
        requireNonNull(handler, "handler is null") instanceof Overflow own ? own.policy() : null;
    if (policy != null) {
      parts.checkSuits(policy);
    }
    admission.setHandler(handler, policy);
  }

  @Override
  public RejectedExecutionHandler getRejectedExecutionHandler() {
    return admission.handler();
  }

  // The queue

  /**
   * Returns the queue given to the constructor, or else a live, mutable view of the tasks that wait
   * for a thread, a key or a retry. Adding to that view submits a task, without the overflow
   * policy.
   */
  @Override
  public BlockingQueue<Runnable> getQueue() {
    return waitingTasks();
  }

  /** Returns the size of {@link #getQueue}. */
  public int getQueueSize() {
    return waitingTasks().size();
  }

  BlockingQueue<Runnable> waitingTasks() {
    return dispatcher.queue();
  }

  @Override
  public boolean remove(Runnable task) {
    boolean removed =
        waitingTasks().remove(task)
            || parts.timers().remove(task)
            || (Agents.WRAP_EVERY_TASK && task != null && waitingTasks().remove(Agents.wrap(task)));
    if (removed) {
      dispatcher.noteRemoval(task);
    }
    workers.tryTerminate();
    return removed;
  }

  @Override
  public void purge() {
    parts.timers().ifPresent(Timers::purge);
    dispatcher.purge();
    workers.tryTerminate();
  }

  // Monitoring

  @Override
  public int getPoolSize() {
    return workers.size();
  }

  @Override
  public int getLargestPoolSize() {
    return workers.largestSize();
  }

  @Override
  public int getActiveCount() {
    return dispatcher.activeCount();
  }

  @Override
  public long getTaskCount() {
    return dispatcher.completedCount() + dispatcher.activeCount() + waitingTasks().size();
  }

  @Override
  public long getCompletedTaskCount() {
    return dispatcher.completedCount();
  }

  @Override
  public String toString() {
    return dispatcher.describe(waitingTasks().size());
  }

  /** Returns the pool's figures. They are always kept, and cheap to read. */
  public PoolStats stats() {
    return parts.observer().stats();
  }

  /** Returns what each thread is doing, in order of name. */
  public List<WorkerInfo> workers() {
    return parts.observer().workers(WorkerInfo::new);
  }

  /**
   * Says what the pool is doing, as in {@code all 16 threads are blocked in com.acme.Db.query; 480
   * tasks wait}. It takes the stacks of up to 64 threads. The words are for people, and may change.
   */
  public String diagnose() {
    return Diagnosis.of(dispatcher);
  }

  /** Replaces the monitor that was last set, here or by the builder. */
  public void setMonitor(PoolMonitor monitor) {
    parts.observer().setMonitor(this, monitor);
  }

  /** Returns the monitor that was last set, or {@link PoolMonitor#NONE}. */
  public PoolMonitor getMonitor() {
    return parts.observer().monitor();
  }

  /**
   * Adds a monitor beside the one that is set, so that a library and its user can each have one.
   */
  public void addMonitor(PoolMonitor monitor) {
    parts.observer().addMonitor(this, monitor);
  }

  /** Undoes {@link #addMonitor}. A task that has started still tells that monitor of its end. */
  public void removeMonitor(PoolMonitor monitor) {
    parts.observer().removeMonitor(this, monitor);
  }

  /**
   * Shows the pool in JMX until it terminates, as the {@link PoolMXBean} named {@code
   * dev.bobbin:type=ThreadPool,name="NAME"}.
   *
   * @throws IllegalStateException if another pool of this name is there
   */
  public void registerMBean() {
    parts.observer().registerBean(this);
  }

  /** From now on logs a task that has run for this long, with its stack, at most once a minute. */
  public void warnOfLongTasks(Duration limit) {
    parts.observer().warnOfLongTasks(this, Durations.positiveNanos("limit", limit));
  }

  /** From now on logs a queue that stays nine tenths full for this long, at most once a minute. */
  public void warnOfFullQueue(Duration limit) {
    parts.observer().warnOfFullQueue(this, Durations.positiveNanos("limit", limit));
  }

  // Pausing

  /**
   * Starts no more tasks until {@link #resume} or shutdown. Running tasks finish, and new ones are
   * queued. This and the next three methods need Bobbin's own queue.
   */
  public void pause() {
    dispatcher.requireOwnQueue("pause").pause();
  }

  /** Ends a pause, if there is one. */
  public void resume() {
    dispatcher.requireOwnQueue("resume").resume();
  }

  /** Whether the pool is paused. */
  public boolean isPaused() {
    return dispatcher.requireOwnQueue("isPaused").isPaused();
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
    return parts.timers().awaitIdle(nanos);
  }

  // Ending

  /**
   * Shuts down, cancels pending timers, and gives the queued and running tasks the grace period to
   * finish. During that time the pool's own tasks may still submit follow-ups. Then, or when the
   * caller is interrupted, it cancels the rest, interrupts what runs, and returns within 250 ms.
   *
   * <p>The futures that it cancels have all ended by then. Their callbacks run on another thread,
   * in their key's order, and slow ones may finish after this returns. That thread keeps the JVM
   * alive until they have.
   *
   * @throws IllegalStateException after shutting down, if one of the pool's own tasks calls this
   */
  public StopReport stop(Duration grace) {
    return stop(grace, /* finishQueue= */ true);
  }

  /**
   * Like {@link #stop}, but cancels the queued tasks at once, and waits only for the running ones.
   */
  public StopReport stopAfterRunning(Duration grace) {
    return stop(grace, /* finishQueue= */ false);
  }

  private StopReport stop(Duration grace, boolean finishQueue) {
    Deadline deadline = Deadline.after(Durations.nonNegativeNanos("grace", grace));
    if (workers.currentWorker() != null) {
      close();
    }
    return stop(deadline, finishQueue);
  }

  final StopReport stop(Deadline deadline, boolean finishQueue) {
    return new StopReport(
        name(), parts.stopper().stop(this, parts.timers()::cancelPending, deadline, finishQueue));
  }

  private void checkNotOwnTask(String complaint) {
    if (workers.currentWorker() != null) {
      throw new IllegalStateException(dispatcher.reporter().say(complaint));
    }
  }

  @Override
  public void shutdown() {
    parts.timers().shutdown();
  }

  /** Hands the unstarted tasks back as they are, so that the caller may run them elsewhere. */
  @Override
  public List<Runnable> shutdownNow() {
    return parts.timers().shutdownNow();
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
    parts.stopper().awaitForClose(this);
  }

  @Override
  public boolean isShutdown() {
    return workers.isShutdown();
  }

  @Override
  public boolean isTerminating() {
    return workers.isShutdown() && workers.state() != RunState.TERMINATED;
  }

  @Override
  public boolean isTerminated() {
    return workers.state() == RunState.TERMINATED;
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
    return workers.awaitTermination(timeout, unit);
  }

  /** Lets the dispatcher, from another package, call the protected methods. */
  private final class SubclassHooks implements Hooks {
    @Override
    public void beforeExecute(Thread thread, Runnable task) {
      ThreadPool.this.beforeExecute(thread, task);
    }

    @Override
    public void afterExecute(Runnable task, @Nullable Throwable failure) {
      ThreadPool.this.afterExecute(task, failure);
    }

    @Override
    public void terminated() {
      ThreadPool.this.terminated();
    }
  }
}
