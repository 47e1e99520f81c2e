package dev.bobbin;

import dev.bobbin.internal.PoolSettings;
import dev.bobbin.internal.PoolTimers;
import dev.bobbin.internal.lifecycle.AbandonedPools;
import java.time.Duration;

/**
 * The usual kinds of pool, on Bobbin's own queue. Unlike those of {@code Executors}, none is
 * unbounded: each refuses work past its limit with an error that says so. For other sizes, use
 * {@link ThreadPool#builder}.
 */
public final class Pools {
  private Pools() {}

  /** Returns a pool of {@code threads} threads, whose queue holds 100,000 tasks. */
  public static ThreadPool fixed(String name, int threads) {
    return ThreadPool.builder(name).threads(threads).build();
  }

  /** Returns a pool with a thread for each task, up to 4,096. An idle thread stays for a minute. */
  public static ThreadPool cached(String name) {
    return ThreadPool.builder(name).threads(0, 4_096).queueCapacity(0).build();
  }

  /**
   * Returns a pool that runs one task at a time, in order, and whose queue holds 100,000. Giving it
   * more threads throws {@link UnsupportedOperationException}.
   *
   * <p>Once the pool is unreachable, garbage collection shuts it down: it finishes its tasks, and
   * its thread ends. A monitor, a warning or an MBean keeps it reachable.
   */
  public static ThreadPool single(String name) {
    ThreadPoolBuilder builder = ThreadPool.builder(name).threads(1);
    ThreadPool pool =
        new ThreadPool(builder.settings(PoolSettings.Sizing.ONE_THREAD), builder.handler());
    AbandonedPools.shutDownOnceUnreachable(pool, pool.parts().timers(), PoolTimers::shutdown);
    return pool;
  }

  /** Returns a scheduler of {@code threads} threads, for up to 10,000,000 pending timers. */
  public static Scheduler scheduled(String name, int threads) {
    return Scheduler.builder(name).threads(threads).build();
  }

  /**
   * Returns a pool that starts one thread and grows to five before it queues, up to 100,000 tasks.
   * The extra threads retire after 30 idle minutes.
   */
  public static ThreadPool elastic(String name) {
    return ThreadPool.builder(name)
        .threads(1, 5)
        .keepAlive(Duration.ofMinutes(30))
        .prestart()
        .build();
  }
}
