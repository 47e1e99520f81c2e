package dev.bobbin.benchmarks;

import com.sun.management.ThreadMXBean;
import dev.bobbin.ThreadPool;
import java.lang.management.ManagementFactory;

/** The memory that a pool costs before it has any work. */
final class Footprint {
  private Footprint() {}

  /** Returns all that making a pool allocates, which is at least what it retains. */
  static long emptyPool() {
    ThreadMXBean bean = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    // The first pool pays for loading the classes.
    build().close();
    long before = bean.getCurrentThreadAllocatedBytes();
    ThreadPool pool = build();
    long allocated = bean.getCurrentThreadAllocatedBytes() - before;
    pool.close();
    return allocated;
  }

  private static ThreadPool build() {
    return ThreadPool.builder("footprint").queueCapacity(1_000_000).build();
  }
}
