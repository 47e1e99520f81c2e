package dev.bobbin.spring;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.bobbin.ThreadPool;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.springframework.core.task.TaskDecorator;

/**
 * A view of a pool that decorates each task. Spring decorates inside the executor that it hands
 * out, and code relies on that, but a pool on Bobbin's own queue cannot be subclassed.
 */
final class DecoratingPool extends ThreadPoolExecutor {
  private final ThreadPool pool;
  private final TaskDecorator decorator;

  DecoratingPool(ThreadPool pool, TaskDecorator decorator) {
    super(0, 1, 0, NANOSECONDS, new SynchronousQueue<>());
    this.pool = pool;
    this.decorator = decorator;
  }

  @Override
  public void execute(Runnable task) {
    Runnable decorated = decorator.decorate(requireNonNull(task, "task is null"));
    if (!(task instanceof Future<?> future)) {
      pool.execute(decorated);
    } else if (task instanceof CompletableFuture.AsynchronousCompletionTask) {
      pool.execute(new Stage<>(future, decorated));
    } else {
      pool.execute(new DecoratedFuture<>(future, decorated));
    }
  }

  @Override
  public void shutdown() {
    pool.shutdown();
  }

  @Override
  public List<Runnable> shutdownNow() {
    return pool.shutdownNow();
  }

  @Override
  public boolean isShutdown() {
    return pool.isShutdown();
  }

  @Override
  public boolean isTerminating() {
    return pool.isTerminating();
  }

  @Override
  public boolean isTerminated() {
    return pool.isTerminated();
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
    return pool.awaitTermination(timeout, unit);
  }

  @Override
  public void setThreadFactory(ThreadFactory factory) {
    pool.setThreadFactory(factory);
  }

  @Override
  public ThreadFactory getThreadFactory() {
    return pool.getThreadFactory();
  }

  @Override
  public void setRejectedExecutionHandler(RejectedExecutionHandler handler) {
    pool.setRejectedExecutionHandler(handler);
  }

  @Override
  public RejectedExecutionHandler getRejectedExecutionHandler() {
    return pool.getRejectedExecutionHandler();
  }

  @Override
  public void setCorePoolSize(int threads) {
    pool.setCorePoolSize(threads);
  }

  @Override
  public int getCorePoolSize() {
    return pool.getCorePoolSize();
  }

  @Override
  public void setMaximumPoolSize(int threads) {
    pool.setMaximumPoolSize(threads);
  }

  @Override
  public int getMaximumPoolSize() {
    return pool.getMaximumPoolSize();
  }

  @Override
  public boolean prestartCoreThread() {
    return pool.prestartCoreThread();
  }

  @Override
  public int prestartAllCoreThreads() {
    return pool.prestartAllCoreThreads();
  }

  @Override
  public void allowCoreThreadTimeOut(boolean allowed) {
    pool.allowCoreThreadTimeOut(allowed);
  }

  @Override
  public boolean allowsCoreThreadTimeOut() {
    return pool.allowsCoreThreadTimeOut();
  }

  @Override
  public void setKeepAliveTime(long time, TimeUnit unit) {
    pool.setKeepAliveTime(time, unit);
  }

  @Override
  public long getKeepAliveTime(TimeUnit unit) {
    return pool.getKeepAliveTime(unit);
  }

  @Override
  public BlockingQueue<Runnable> getQueue() {
    return pool.getQueue();
  }

  @Override
  public boolean remove(Runnable task) {
    return pool.remove(task);
  }

  @Override
  public void purge() {
    pool.purge();
  }

  @Override
  public int getPoolSize() {
    return pool.getPoolSize();
  }

  @Override
  public int getActiveCount() {
    return pool.getActiveCount();
  }

  @Override
  public int getLargestPoolSize() {
    return pool.getLargestPoolSize();
  }

  @Override
  public long getTaskCount() {
    return pool.getTaskCount();
  }

  @Override
  public long getCompletedTaskCount() {
    return pool.getCompletedTaskCount();
  }

  @Override
  public String toString() {
    return pool.toString();
  }
}
