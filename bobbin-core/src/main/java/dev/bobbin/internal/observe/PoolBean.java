package dev.bobbin.internal.observe;

import dev.bobbin.PoolMXBean;
import dev.bobbin.ThreadPool;
import dev.bobbin.WorkerInfo;
import dev.bobbin.internal.support.Reporter;
import java.lang.management.ManagementFactory;
import javax.management.InstanceAlreadyExistsException;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.ObjectName;

/** One pool's entry in the platform's MBean server. */
final class PoolBean implements PoolMXBean {
  private final ThreadPool pool;
  private final Reporter reporter;
  private final ObjectName objectName;

  private PoolBean(ThreadPool pool, Reporter reporter) throws JMException {
    this.reporter = reporter;
    this.pool = pool;
    String name = ObjectName.quote(pool.name());
    this.objectName = new ObjectName("dev.bobbin:type=ThreadPool,name=" + name);
  }

  static PoolBean register(ThreadPool pool, Reporter reporter) {
    try {
      PoolBean bean = new PoolBean(pool, reporter);
      ManagementFactory.getPlatformMBeanServer().registerMBean(bean, bean.objectName);
      return bean;
    } catch (InstanceAlreadyExistsException taken) {
      throw new IllegalStateException(
          reporter.say("cannot register its MBean: a live pool of that name has one."), taken);
    } catch (JMException failure) {
      throw new IllegalStateException(reporter.say("cannot register its MBean."), failure);
    }
  }

  void unregister() {
    try {
      ManagementFactory.getPlatformMBeanServer().unregisterMBean(objectName);
    } catch (InstanceNotFoundException gone) {
      // Somebody else has done it.
    } catch (JMException failure) {
      reporter.warn("could not unregister its MBean", failure);
    }
  }

  @Override
  public String getName() {
    return pool.name();
  }

  @Override
  public String getDiagnosis() {
    return pool.diagnose();
  }

  @Override
  public int getThreads() {
    return pool.stats().threads();
  }

  @Override
  public int getBusyThreads() {
    return pool.stats().busyThreads();
  }

  @Override
  public int getPeakThreads() {
    return pool.stats().peakThreads();
  }

  @Override
  public int getQueueSize() {
    return pool.stats().queueSize();
  }

  @Override
  public int getQueueCapacity() {
    return pool.stats().queueCapacity();
  }

  @Override
  public long getAccepted() {
    return pool.stats().accepted();
  }

  @Override
  public long getCompleted() {
    return pool.stats().completed();
  }

  @Override
  public long getFailed() {
    return pool.stats().failed();
  }

  @Override
  public long getRefused() {
    return pool.stats().refused();
  }

  @Override
  public long getDropped() {
    return pool.stats().dropped();
  }

  @Override
  public long getCancelled() {
    return pool.stats().cancelled();
  }

  @Override
  public long getTimedOut() {
    return pool.stats().timedOut();
  }

  @Override
  public void setQueueCapacity(int tasks) {
    pool.setQueueCapacity(tasks);
  }

  @Override
  public int getMinThreads() {
    return pool.getCorePoolSize();
  }

  @Override
  public void setMinThreads(int threads) {
    pool.setCorePoolSize(threads);
  }

  @Override
  public int getMaxThreads() {
    return pool.getMaximumPoolSize();
  }

  @Override
  public void setMaxThreads(int threads) {
    pool.setMaximumPoolSize(threads);
  }

  @Override
  public void resize(int min, int max) {
    pool.resize(min, max);
  }

  @Override
  public String[] workers() {
    return pool.workers().stream().map(WorkerInfo::toString).toArray(String[]::new);
  }
}
