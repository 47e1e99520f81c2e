package dev.bobbin;

/**
 * A pool as JMX shows it. See {@link ThreadPool#registerMBean}, and {@link PoolStats} for what each
 * figure means. A bad value is refused, and changes nothing.
 */
public interface PoolMXBean {
  /** Returns the pool's name. */
  String getName();

  /** Returns {@link ThreadPool#diagnose}. */
  String getDiagnosis();

  /** Returns {@link PoolStats#threads}. */
  int getThreads();

  /** Returns {@link PoolStats#busyThreads}. */
  int getBusyThreads();

  /** Returns {@link PoolStats#peakThreads}. */
  int getPeakThreads();

  /** Returns {@link PoolStats#queueSize}. */
  int getQueueSize();

  /** Returns {@link PoolStats#queueCapacity}. */
  int getQueueCapacity();

  /** Returns {@link PoolStats#accepted}. */
  long getAccepted();

  /** Returns {@link PoolStats#completed}. */
  long getCompleted();

  /** Returns {@link PoolStats#failed}. */
  long getFailed();

  /** Returns {@link PoolStats#refused}. */
  long getRefused();

  /** Returns {@link PoolStats#dropped}. */
  long getDropped();

  /** Returns {@link PoolStats#cancelled}. */
  long getCancelled();

  /** Returns {@link PoolStats#timedOut}. */
  long getTimedOut();

  /** Calls {@link ThreadPool#setQueueCapacity}. */
  void setQueueCapacity(int tasks);

  /** Returns how many threads stay when idle. */
  int getMinThreads();

  /** Sets how many threads stay when idle. */
  void setMinThreads(int threads);

  /** Returns the most threads that the pool may have. */
  int getMaxThreads();

  /** Sets the most threads that the pool may have. */
  void setMaxThreads(int threads);

  /** Calls {@link ThreadPool#resize}. */
  void resize(int min, int max);

  /** Returns a line for each thread: its name, its state and its task. */
  String[] workers();
}
