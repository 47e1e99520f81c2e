package dev.bobbin.internal.workers;

import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Makes threads that are named after the pool and owe nothing to the submitter who happened to need
 * one. Their group and context class loader are those of the thread that made the pool.
 */
public final class PoolThreadFactory implements ThreadFactory {
  /** Until Java 24 a new thread holds the class loaders of the code on its creator's stack. */
  private static final boolean THREADS_CAPTURE_THE_STACK = Runtime.version().feature() < 24;

  private final AtomicLong made = new AtomicLong();
  private final @Nullable ThreadGroup group = Thread.currentThread().getThreadGroup();
  private final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();
  private final String poolName;

  public PoolThreadFactory(String poolName) {
    this.poolName = poolName;
  }

  @Override
  @SuppressWarnings("removal") // Only reached on releases that still have it.
  public Thread newThread(Runnable body) {
    PrivilegedAction<Thread> make = () -> make(body);
    return THREADS_CAPTURE_THE_STACK ? AccessController.doPrivileged(make) : make.run();
  }

  private Thread make(Runnable body) {
    String name = poolName + "-" + made.incrementAndGet();
    Thread thread = new Thread(group, body, name, 0, /* inheritThreadLocals= */ false);
    thread.setDaemon(false);
    thread.setPriority(Thread.NORM_PRIORITY);
    thread.setContextClassLoader(loader);
    return thread;
  }
}
