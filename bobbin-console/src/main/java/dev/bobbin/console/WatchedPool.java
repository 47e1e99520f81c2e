package dev.bobbin.console;

import dev.bobbin.PoolMonitor;
import dev.bobbin.PoolStats;
import dev.bobbin.ThreadPool;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One pool, and all that the console keeps of it. */
final class WatchedPool {
  /**
   * A line in the list of pools.
   *
   * @param ownQueue whether it has Bobbin's queue, without which it has no pause and no set
   *     capacity
   */
  record Summary(
      String id,
      String name,
      int minThreads,
      int maxThreads,
      boolean ownQueue,
      boolean paused,
      boolean shutDown,
      PoolStats stats,
      History.@Nullable Sample latest) {}

  /** The page of the pool that is being looked at. */
  record Detail(
      Summary summary,
      String diagnosis,
      List<Inspector.Worker> workers,
      List<History.Sample> history,
      Latency.Percentiles waits,
      Latency.Percentiles runs) {}

  /** Names are not enough: two pools may share one, at once or in turn. */
  final String id;

  final ThreadPool pool;
  final Inspector inspector;

  private final boolean ownQueue;
  private final History history = new History();
  private final Latency waits = new Latency();
  private final Latency runs = new Latency();
  private final PoolMonitor monitor = new Timer();

  WatchedPool(String id, ThreadPool pool) {
    this.id = id;
    this.pool = pool;
    this.inspector = new Inspector(pool);
    this.ownQueue = hasOwnQueue(pool);
    pool.addMonitor(monitor);
  }

  private static boolean hasOwnQueue(ThreadPool pool) {
    try {
      pool.isPaused();
      return true;
    } catch (UnsupportedOperationException usersQueue) {
      return false;
    }
  }

  void sample() {
    waits.turn();
    runs.turn();
    inspector.expire();
    history.add(pool.stats(), System.nanoTime());
  }

  void release() {
    pool.removeMonitor(monitor);
  }

  Summary summary() {
    return new Summary(
        id,
        pool.name(),
        pool.getCorePoolSize(),
        pool.getMaximumPoolSize(),
        ownQueue,
        ownQueue && pool.isPaused(),
        pool.isShutdown(),
        pool.stats(),
        history.latest());
  }

  Detail detail() {
    Inspector.Findings findings = inspector.findings();
    return new Detail(
        summary(),
        findings.diagnosis(),
        findings.rows(),
        history.samples(),
        waits.percentiles(),
        runs.percentiles());
  }

  /** All that the console puts in the path of a task. */
  private final class Timer implements PoolMonitor {
    @Override
    public void taskStarted(ThreadPool source, Runnable task, long waitNanos) {
      waits.record(waitNanos);
    }

    @Override
    public void taskEnded(
        ThreadPool source,
        Runnable task,
        long waitNanos,
        long runNanos,
        @Nullable Throwable failure) {
      runs.record(runNanos);
    }
  }
}
