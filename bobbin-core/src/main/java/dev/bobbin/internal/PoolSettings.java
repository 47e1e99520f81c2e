package dev.bobbin.internal;

import dev.bobbin.internal.futures.TaskEnvironment;
import dev.bobbin.internal.workers.Limits;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** All that a pool is made from. A null queue or factory stands for Bobbin's own. */
public record PoolSettings(
    String name,
    Limits limits,
    Sizing sizing,
    @Nullable BlockingQueue<Runnable> queue,
    @Nullable ThreadFactory threadFactory,
    TaskEnvironment environment,
    boolean helps,
    boolean steals,
    OverloadSettings overload,
    @Nullable LongSupplier timeSource) {

  private static final AtomicLong UNNAMED_POOLS = new AtomicLong();

  /** Which sizes a pool may be given. */
  public enum Sizing {
    ANY,
    /** Its users rely on its one thread for order. */
    ONE_THREAD,
    /** As the JDK's scheduler. */
    CORE_SIZE
  }

  /** For the constructors that have the JDK's arguments and no others. */
  public static PoolSettings likeTheJdk(
      Limits limits,
      Sizing sizing,
      @Nullable BlockingQueue<Runnable> queue,
      @Nullable ThreadFactory threadFactory) {
    return new PoolSettings(
        "bobbin-" + UNNAMED_POOLS.incrementAndGet(),
        limits,
        sizing,
        queue,
        threadFactory,
        TaskEnvironment.ofAgents(/* onUsersQueue= */ queue != null),
        /* helps= */ false,
        /* steals= */ false,
        OverloadSettings.NONE,
        /* timeSource= */ null);
  }
}
