package dev.bobbin.spring;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.bobbin.Scheduler;
import dev.bobbin.ThreadPool;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.TaskRejectedException;
import org.springframework.scheduling.Trigger;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * Spring's {@link ThreadPoolTaskScheduler} on a Bobbin {@link Scheduler}. Boot's default scheduler
 * is one. To move a bean of your own, make this class in place of Spring's.
 *
 * <p>When its context closes, periodic and cron tasks start no more runs, but other tasks are still
 * accepted, as requests in flight may need that. The hooks {@code beforeExecute} and {@code
 * afterExecute} are not called: use a {@link TaskDecorator}.
 */
@SuppressWarnings("serial") // Serializable in name only, as its superclass is.
public class BobbinTaskScheduler extends ThreadPoolTaskScheduler {
  private final PoolBean bean = new PoolBean("taskScheduler");

  private volatile boolean periodicOutliveShutdown;
  private volatile boolean delayedOutliveShutdown = true;

  /** Makes a scheduler with Spring's defaults. Its pool exists once it is initialized. */
  public BobbinTaskScheduler() {}

  /** Returns the scheduler that runs the tasks. */
  public Scheduler getScheduler() {
    return timers();
  }

  private DecoratingScheduler timers() {
    return (DecoratingScheduler) bean.pool();
  }

  /**
   * Always throws, as a {@link Scheduler} is not of that class.
   *
   * @throws IllegalStateException with what to call instead
   */
  @Override
  public ScheduledThreadPoolExecutor getScheduledThreadPoolExecutor() {
    throw new IllegalStateException(
        "\"%s\" runs on Bobbin, which has no ScheduledThreadPoolExecutor.".formatted(bean.name())
            + " Call getScheduledExecutor(), or BobbinTaskScheduler.getScheduler(), which has the"
            + " same methods. To keep Spring's, declare a ThreadPoolTaskScheduler bean.");
  }

  @Override
  protected ScheduledExecutorService createExecutor(
      int threads, ThreadFactory threadFactory, RejectedExecutionHandler handler) {
    Scheduler timers = new DecoratingScheduler(threads, threadFactory, handler, bean::decorate);
    bean.adopt(timers, this::getPhase);
    applyPolicies();
    return timers;
  }

  @Override
  public @Nullable ScheduledFuture<?> schedule(Runnable task, Trigger trigger) {
    // Each run submits the next, which would inherit what the task had left in the MDC.
    return super.schedule(bean.carriesMdc() ? () -> new MdcTask(task).run() : task, trigger);
  }

  /** Unlike Spring's, the future is cancelled if the scheduler drops its task. */
  @Override
  public CompletableFuture<Void> submitCompletable(Runnable task) {
    return Stage.run(task, this);
  }

  /** Unlike Spring's, the future is cancelled if the scheduler drops its task. */
  @Override
  public <T extends @Nullable Object> CompletableFuture<T> submitCompletable(Callable<T> task) {
    return Stage.call(task, this);
  }

  @Override
  public void execute(Runnable task) {
    if (task instanceof Stage) {
      // It never throws, and the wrapper for the error handler would hide its future.
      try {
        timers().execute(task);
      } catch (RejectedExecutionException refusal) {
        throw new TaskRejectedException(timers(), task, refusal);
      }
    } else {
      super.execute(task);
    }
  }

  // Settings. The superclass applies them only to the JDK's scheduler.

  @Override
  public void setPoolSize(int threads) {
    super.setPoolSize(threads);
    bean.ifInitialized(pool -> pool.setCorePoolSize(threads));
  }

  @Override
  public int getPoolSize() {
    return bean.isInitialized() ? bean.pool().getPoolSize() : super.getPoolSize();
  }

  @Override
  public int getActiveCount() {
    return bean.read(ThreadPool::getActiveCount, 0);
  }

  /**
   * Returns true: a cancelled timer is always removed.
   *
   * @deprecated as in the superclass
   */
  @Deprecated
  @Override
  @SuppressWarnings("InlineMeSuggester")
  public boolean isRemoveOnCancelPolicy() {
    return true;
  }

  @Override
  public void setContinueExistingPeriodicTasksAfterShutdownPolicy(boolean goOn) {
    periodicOutliveShutdown = goOn;
    applyPolicies();
  }

  @Override
  public void setExecuteExistingDelayedTasksAfterShutdownPolicy(boolean stillRun) {
    delayedOutliveShutdown = stillRun;
    applyPolicies();
  }

  private void applyPolicies() {
    if (bean.isInitialized()) {
      timers().setContinueExistingPeriodicTasksAfterShutdownPolicy(periodicOutliveShutdown);
      timers().setExecuteExistingDelayedTasksAfterShutdownPolicy(delayedOutliveShutdown);
    }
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
    if (bean.isClosing()) {
      initiateEarlyShutdown();
    }
    bean.stop(callback);
  }

  @Override
  public boolean isRunning() {
    return bean.isRunning();
  }

  @Override
  protected void initiateEarlyShutdown() {
    bean.ifInitialized(pool -> timers().windDown());
    bean.resume();
  }

  @Override
  public void shutdown() {
    bean.shutDown(millisLeft -> {
      timers().windDown();
      int unrun = timers().cancelTimersDueAfter(bean.waitsForTasks() ? millisLeft : 0);
      if (unrun > 0) {
        logger.info("\"%s\" cancelled %s timers that were not due".formatted(bean.name(), unrun));
      }
      super.setAwaitTerminationMillis(millisLeft);
      super.shutdown();
    });
  }
}
