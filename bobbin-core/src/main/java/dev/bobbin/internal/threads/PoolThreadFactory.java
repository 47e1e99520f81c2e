package dev.bobbin.internal.threads;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Makes threads that are named after the pool. Their group and context class loader are those of
 * the thread that made the factory, for as long as those last.
 */
public final class PoolThreadFactory implements ThreadFactory {
  private final AtomicLong made = new AtomicLong();
  private final ThreadOrigin creator = new ThreadOrigin();
  private final String poolName;
  private final boolean daemons;

  public PoolThreadFactory(String poolName, boolean daemons) {
    this.poolName = poolName;
    this.daemons = daemons;
  }

  public boolean makesDaemons() {
    return daemons;
  }

  @Override
  public Thread newThread(Runnable body) {
    return new PoolThread(creator, body, poolName + "-" + made.incrementAndGet(), daemons);
  }
}
