package dev.bobbin;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.bobbin.internal.engine.Engine;
import dev.bobbin.internal.workers.Crew;
import dev.bobbin.internal.workers.RunState;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The getters and setters of the JDK's pool, which a {@link ThreadPool} passes to its engine. */
abstract class JdkAccessors extends ThreadPoolExecutor {
  JdkAccessors() {
    super(0, 1, 0, NANOSECONDS, new SynchronousQueue<>());
  }

  abstract Engine engine();

  abstract BlockingQueue<Runnable> waitingTasks();

  private Crew crew() {
    return engine().crew();
  }

  @Override
  public void setCorePoolSize(int size) {
    engine().changeLimits(limits -> limits.withThreads(size, limits.max()));
  }

  @Override
  public int getCorePoolSize() {
    return crew().limits().core();
  }

  @Override
  public void setMaximumPoolSize(int size) {
    engine().changeLimits(limits -> limits.withThreads(limits.core(), size));
  }

  @Override
  public int getMaximumPoolSize() {
    return crew().limits().max();
  }

  @Override
  public void setKeepAliveTime(long time, TimeUnit unit) {
    crew().changeLimits(limits -> limits.withKeepAlive(unit.toNanos(time), limits.coreTimesOut()));
  }

  @Override
  public long getKeepAliveTime(TimeUnit unit) {
    return unit.convert(crew().limits().keepAliveNanos(), NANOSECONDS);
  }

  @Override
  public void allowCoreThreadTimeOut(boolean allowed) {
    crew().changeLimits(limits -> limits.withKeepAlive(limits.keepAliveNanos(), allowed));
  }

  @Override
  public boolean allowsCoreThreadTimeOut() {
    return crew().limits().coreTimesOut();
  }

  @Override
  public boolean prestartCoreThread() {
    return engine().prestart();
  }

  @Override
  public int prestartAllCoreThreads() {
    int started = 0;
    while (engine().prestart()) {
      started++;
    }
    return started;
  }

  @Override
  public void setThreadFactory(ThreadFactory threadFactory) {
    crew().setThreadFactory(requireNonNull(threadFactory, "threadFactory is null"));
  }

  @Override
  public ThreadFactory getThreadFactory() {
    return crew().threadFactory();
  }

  @Override
  public int getPoolSize() {
    return crew().size();
  }

  @Override
  public int getLargestPoolSize() {
    return crew().largestSize();
  }

  @Override
  public int getActiveCount() {
    return engine().activeCount();
  }

  @Override
  public long getTaskCount() {
    return engine().completedCount() + engine().activeCount() + waitingTasks().size();
  }

  @Override
  public long getCompletedTaskCount() {
    return engine().completedCount();
  }

  @Override
  public String toString() {
    return engine().describe(waitingTasks().size());
  }

  @Override
  public boolean isShutdown() {
    return crew().isShutdown();
  }

  @Override
  public boolean isTerminating() {
    return crew().isShutdown() && crew().state() != RunState.TERMINATED;
  }

  @Override
  public boolean isTerminated() {
    return crew().state() == RunState.TERMINATED;
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
    return crew().awaitTermination(timeout, unit);
  }
}
