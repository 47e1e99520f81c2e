package dev.bobbin;

import dev.bobbin.internal.futures.Surroundings;
import dev.bobbin.internal.workers.Limits;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** All that a pool is made from. A null queue or factory stands for Bobbin's own. */
record PoolSettings(
    String name,
    Limits limits,
    @Nullable BlockingQueue<Runnable> queue,
    @Nullable ThreadFactory threadFactory,
    RejectedExecutionHandler handler,
    Surroundings surroundings,
    boolean helps) {

  private static final AtomicLong UNNAMED_POOLS = new AtomicLong();

  /** For the constructors, which have the JDK's arguments and no others. */
  PoolSettings(
      Limits limits,
      @Nullable BlockingQueue<Runnable> queue,
      @Nullable ThreadFactory threadFactory,
      RejectedExecutionHandler handler) {
    this(
        "bobbin-" + UNNAMED_POOLS.incrementAndGet(),
        limits,
        queue,
        threadFactory,
        handler,
        Surroundings.ofAgents(/* onUsersQueue= */ queue != null),
        false);
  }
}
