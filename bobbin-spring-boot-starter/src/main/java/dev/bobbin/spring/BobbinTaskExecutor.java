package dev.bobbin.spring;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.bobbin.Growth;
import dev.bobbin.ThreadPool;
import dev.bobbin.ThreadPoolBuilder;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/**
 * Spring's {@link ThreadPoolTaskExecutor} on a Bobbin {@link ThreadPool}. Boot's default executor
 * and each named pool is one. To move a bean of your own, make this class in place of Spring's.
 *
 * <p>When its context closes, it waits for its queued tasks and their follow-ups. The hooks {@code
 * createQueue}, {@code beforeExecute} and {@code afterExecute} are not called: use a {@link
 * TaskDecorator}.
 */
@SuppressWarnings("serial") // Serializable in name only, as its superclass is.
public class BobbinTaskExecutor extends ThreadPoolTaskExecutor {
  private final PoolBean bean = new PoolBean("taskExecutor");

  private Consumer<ThreadPoolBuilder> settings = builder -> builder.growth(Growth.QUEUE_FIRST);
  private long keepAliveNanos = SECONDS.toNanos(60);
  private boolean coreThreadsTimeOut;
  private boolean prestart;
  private volatile @Nullable DecoratingPool decorating;

  /** Makes an executor with Spring's defaults. Its pool exists once it is initialized. */
  public BobbinTaskExecutor() {}

  /** Returns the pool itself. Tasks given straight to it are not decorated. */
  public ThreadPool getThreadPool() {
    return bean.pool();
  }

  /** Returns the pool, or a view of it that decorates each task if there is a decorator. */
  @Override
  public ThreadPoolExecutor getThreadPoolExecutor() {
    DecoratingPool view = decorating;
    return view != null && bean.decorates() ? view : bean.pool();
  }

  /** Unlike Spring's, the future is cancelled if the pool drops its task. */
  @Override
  public CompletableFuture<Void> submitCompletable(Runnable task) {
    return Stage.run(task, this);
  }

  /** Unlike Spring's, the future is cancelled if the pool drops its task. */
  @Override
  public <T extends @Nullable Object> CompletableFuture<T> submitCompletable(Callable<T> task) {
    return Stage.call(task, this);
  }

  @Override
  protected ExecutorService initializeExecutor(
      ThreadFactory threadFactory, RejectedExecutionHandler handler) {
    ThreadPoolBuilder builder = ThreadPool.builder(bean.name());
    settings.accept(builder);
    ThreadPool pool =
        builder
            .threads(1)
            .queueCapacity(Math.max(0, getQueueCapacity()))
            .threadFactory(threadFactory)
            .whenFull(handler)
            .build();
    // The builder refuses two things that Spring allows: a maximum out of reach, and no keep-alive.
    pool.resize(getCorePoolSize(), getMaxPoolSize());
    pool.setKeepAliveTime(keepAliveNanos, NANOSECONDS);
    pool.allowCoreThreadTimeOut(coreThreadsTimeOut);
    if (prestart) {
      pool.prestartAllCoreThreads();
    }
    decorating = new DecoratingPool(pool, bean::decorate);
    bean.adopt(pool, this::getPhase);
    return pool;
  }

  // Settings. The superclass would apply them to a pool of its own, and has few getters.

  /** Adds a setting that Spring's executor does not have. The pool takes it when it is made. */
  void configure(Consumer<ThreadPoolBuilder> setting) {
    settings = settings.andThen(setting);
  }

  /**
   * Sets where each task gets its {@linkplain ThreadPoolBuilder#groupBy group}, such as the
   * caller's tenant.
   *
   * @throws IllegalStateException if the executor has been initialized
   */
  public void setGroupBy(Supplier<? extends @Nullable Object> callersGroup) {
    requireNonNull(callersGroup, "groupBy is null");
    if (bean.isInitialized()) {
      throw new IllegalStateException(
          "\"" + bean.name() + "\" has its pool: call setGroupBy before it is initialized");
    }
    configure(builder -> builder.groupBy(callersGroup));
  }

  void setKeepAliveNanos(long nanos) {
    bean.ifInitialized(pool -> pool.setKeepAliveTime(nanos, NANOSECONDS));
    keepAliveNanos = nanos;
  }

  @Override
  public void setKeepAliveSeconds(int seconds) {
    setKeepAliveNanos(SECONDS.toNanos(seconds));
  }

  @Override
  public int getKeepAliveSeconds() {
    return (int) Math.min(Integer.MAX_VALUE, NANOSECONDS.toSeconds(keepAliveNanos));
  }

  @Override
  public void setCorePoolSize(int threads) {
    bean.ifInitialized(pool -> pool.setCorePoolSize(threads));
    super.setCorePoolSize(threads);
  }

  @Override
  public int getCorePoolSize() {
    return bean.read(ThreadPool::getCorePoolSize, super.getCorePoolSize());
  }

  @Override
  public void setMaxPoolSize(int threads) {
    bean.ifInitialized(pool -> pool.setMaximumPoolSize(threads));
    super.setMaxPoolSize(threads);
  }

  @Override
  public int getMaxPoolSize() {
    return bean.read(ThreadPool::getMaximumPoolSize, super.getMaxPoolSize());
  }

  /** Unlike Spring's, this also changes a pool that is running. */
  @Override
  public void setQueueCapacity(int tasks) {
    bean.ifInitialized(pool -> pool.setQueueCapacity(Math.max(0, tasks)));
    super.setQueueCapacity(tasks);
  }

  @Override
  public int getQueueCapacity() {
    return bean.read(ThreadPool::getQueueCapacity, super.getQueueCapacity());
  }

  @Override
  public void setAllowCoreThreadTimeOut(boolean allowed) {
    coreThreadsTimeOut = allowed;
  }

  @Override
  public void setPrestartAllCoreThreads(boolean wanted) {
    prestart = wanted;
  }

  @Override
  public int getPoolSize() {
    return bean.read(ThreadPool::getPoolSize, super.getPoolSize());
  }

  @Override
  public int getQueueSize() {
    return bean.read(ThreadPool::getQueueSize, 0);
  }

  @Override
  public int getActiveCount() {
    return bean.read(ThreadPool::getActiveCount, 0);
  }

  @Override
  public void setTaskDecorator(TaskDecorator decorator) {
    bean.setDecorator(decorator);
  }

  // Its life as a bean

  @Override
  public void setBeanName(String name) {
    super.setBeanName(name);
    bean.setName(name);
  }

  @Override
  public void setApplicationContext(ApplicationContext context) {
    super.setApplicationContext(context);
    bean.setContext(context);
  }

  @Override
  public void setWaitForTasksToCompleteOnShutdown(boolean waits) {
    super.setWaitForTasksToCompleteOnShutdown(waits);
    bean.setWaitsForTasks(waits);
  }

  @Override
  public void setAwaitTerminationSeconds(int seconds) {
    setAwaitTerminationMillis(SECONDS.toMillis(seconds));
  }

  @Override
  public void setAwaitTerminationMillis(long millis) {
    bean.setAwaitMillis(millis);
  }

  @Override
  public void start() {
    bean.resume();
  }

  @Override
  public void stop() {
    stop(() -> {});
  }

  @Override
  public void stop(Runnable callback) {
    bean.stop(callback);
  }

  @Override
  public boolean isRunning() {
    return bean.isRunning();
  }

  @Override
  protected void initiateEarlyShutdown() {
    super.initiateEarlyShutdown();
    bean.resume();
  }

  @Override
  public void shutdown() {
    bean.shutDown(millisLeft -> {
      super.setAwaitTerminationMillis(millisLeft);
      super.shutdown();
    });
  }
}
