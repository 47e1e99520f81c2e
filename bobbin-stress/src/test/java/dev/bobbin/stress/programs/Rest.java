package dev.bobbin.stress.programs;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Delayed;
import java.util.concurrent.ForkJoinPool.ManagedBlocker;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.LockSupport;

/**
 * Decides when a pool has done all that it will do unasked.
 *
 * <p>That its threads are parked is not enough, since one that has been woken looks the same until
 * it gets a core. So the pool is at rest when no thread has a reason to wake, and each thread
 * stayed in one and the same park while those reasons were looked for. No thread is prodded, so a
 * wake-up that the pool forgets shows as a pool that never comes to rest.
 */
final class Rest {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private final Rig rig;
  private final ThreadPoolExecutor pool;

  Rest(Rig rig) {
    this.rig = rig;
    this.pool = rig.pool;
  }

  /** Waits for rest. If it does not come, returns what is in the way. */
  Optional<String> await(Duration patience) {
    long start = System.nanoTime();
    Optional<String> unrest = unrest();
    while (unrest.isPresent() && System.nanoTime() - start < patience.toNanos()) {
      LockSupport.parkNanos(1);
      unrest = unrest();
    }
    return unrest;
  }

  static boolean isDue(Runnable task) {
    return !(task instanceof Delayed timer) || timer.getDelay(NANOSECONDS) <= 0;
  }

  private Optional<String> unrest() {
    List<Thread> threads = rig.threads();
    ThreadInfo[] before = inspect(threads, 0);
    if (!threads.stream().allMatch(Rest::isAsleep)) {
      return Optional.of("a thread is awake");
    }
    Optional<String> reason = Optional.ofNullable(reasonToWake());
    if (reason.isPresent() || stayedParked(threads, before)) {
      return reason;
    }
    return Optional.of("a thread keeps waking");
  }

  /** Not one that waits for a lock, or for the thread on which a worker is being made. */
  private static boolean isAsleep(Thread thread) {
    Object blocker = LockSupport.getBlocker(thread);
    return isParked(thread.getState())
        && !thread.isInterrupted()
        && !(blocker instanceof AbstractOwnableSynchronizer || blocker instanceof ManagedBlocker);
  }

  private static boolean isParked(Thread.State state) {
    return state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
  }

  private boolean stayedParked(List<Thread> threads, ThreadInfo[] before) {
    // Asking for a frame stops the JVM, so each state is read together with its count of parks.
    ThreadInfo[] after = inspect(threads, 1);
    for (int i = 0; i < after.length; i++) {
      if (before[i] == null
          || after[i] == null
          || !isParked(after[i].getThreadState())
          || after[i].getWaitedCount() != before[i].getWaitedCount()) {
        return false;
      }
    }
    return threads.equals(rig.threads());
  }

  private static ThreadInfo[] inspect(List<Thread> threads, int frames) {
    return THREADS.getThreadInfo(threads.stream().mapToLong(Thread::threadId).toArray(), frames);
  }

  private String reasonToWake() {
    int running = rig.tasks.running().size();
    boolean oneIsIdle = pool.getPoolSize() > running;
    if (rig.tasks.isOneLeaving()) {
      return "a released task has not ended";
    }
    if (pool.getActiveCount() > running
        || pool.getQueue() instanceof HandOff handOff && handOff.isUnderWay()) {
      return "a task that was given a thread has not started";
    }
    if ((oneIsIdle || running < leastThreadsForBacklog()) && oneIsDue()) {
      return "a task waits, and a thread could run it";
    }
    if (oneIsIdle && pool.getPoolSize() > mostIdleThreads()) {
      return "a surplus thread stays";
    }
    return isFinished(running) && !pool.isTerminated() ? "it does not terminate" : null;
  }

  private boolean oneIsDue() {
    return pool.getQueue().stream().anyMatch(Rest::isDue);
  }

  private int leastThreadsForBacklog() {
    return Math.max(1, pool.getCorePoolSize());
  }

  private int mostIdleThreads() {
    if (pool instanceof ScheduledExecutorService) {
      return leastThreadsForBacklog();
    }
    if (pool.isShutdown() && !Allowances.idleThreadsAfterShutdown(rig)) {
      return 0;
    }
    return pool.getKeepAliveTime(SECONDS) == 0 ? pool.getCorePoolSize() : pool.getMaximumPoolSize();
  }

  private boolean isFinished(int running) {
    return pool.isShutdown() && running == 0 && pool.getQueue().isEmpty();
  }
}
