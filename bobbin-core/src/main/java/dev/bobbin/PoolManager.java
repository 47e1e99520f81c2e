package dev.bobbin;

import static java.util.Objects.requireNonNull;

import dev.bobbin.internal.lifecycle.Stopper;
import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.support.Durations;
import dev.bobbin.internal.support.Reporter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The pools of one application, by name, so that they can be found and stopped together. It is an
 * ordinary object, safe for any thread. A pool that has terminated leaves it.
 */
public final class PoolManager {
  private final Map<String, ThreadPool> pools = new LinkedHashMap<>();
  private boolean stopped;
  private @Nullable Thread exitHook;

  /** Makes a manager with no pool. */
  public PoolManager() {}

  /**
   * Makes a pool and keeps it under its name, as in {@code create("io", Pools::cached)}.
   *
   * @param maker gets the name, and returns a new pool of that name
   * @throws IllegalArgumentException if a pool of that name is here
   * @throws IllegalStateException after {@link #stopAll}
   */
  public <P extends ThreadPool> P create(String name, Function<String, P> maker) {
    checkFree(requireNonNull(name, "name is null"));
    // Outside the lock, or a slow maker would keep stopAll() past its deadline.
    P pool = requireNonNull(maker.apply(name), "maker returned null");
    try {
      keep(name, pool);
    } catch (IllegalArgumentException | IllegalStateException overtaken) {
      pool.shutdown();
      throw overtaken;
    }
    return pool;
  }

  private synchronized void keep(String name, ThreadPool pool) {
    checkFree(name);
    pools.put(name, pool);
  }

  private synchronized void checkFree(String name) {
    String quoted = Reporter.quote(name);
    if (stopped) {
      throw new IllegalStateException("Cannot create pool " + quoted + ": the manager is stopped");
    }
    if (live().containsKey(name)) {
      throw new IllegalArgumentException("name: there is already a pool named " + quoted);
    }
  }

  /** Returns the pool that was created under this name, unless it has terminated. */
  public synchronized Optional<ThreadPool> find(String name) {
    return Optional.ofNullable(live().get(name));
  }

  /** Returns the pools that have not terminated, in the order created. */
  public synchronized List<ThreadPool> pools() {
    return List.copyOf(live().values());
  }

  /**
   * Calls {@link ThreadPool#stop} on the pools one by one, the last created first, so that each can
   * still give work to those made before it. The report of a pool that runs out of time is logged.
   * A task of one of these pools may call this, and is not waited for.
   *
   * @param grace the time for all pools together
   * @return whether every pool finished its work in time
   */
  public boolean stopAll(Duration grace) {
    return stopAll(
        grace,
        report -> {
          if (!report.endedInTime()) {
            new Reporter(report.pool())
                .alert(report.summary(Stopper.strandedStages(report.handedBack().size())), null);
          }
        });
  }

  /**
   * Like {@link #stopAll(Duration)}, but once all have stopped, gives each report to the reader.
   */
  public boolean stopAll(Duration grace, Consumer<? super StopReport> reader) {
    Deadline deadline = Deadline.after(Durations.nonNegativeNanos("grace", grace));
    requireNonNull(reader, "reader is null");
    List<ThreadPool> toStop;
    synchronized (this) {
      stopped = true;
      toStop = pools();
    }
    List<StopReport> reports = new ArrayList<>();
    for (int i = toStop.size() - 1; i >= 0; i--) {
      reports.add(ThreadPool.unproxied(toStop.get(i)).stop(deadline, /* finishQueue= */ true));
    }
    reports.forEach(reader);
    return reports.stream().allMatch(StopReport::endedInTime);
  }

  /** Has a JVM shutdown hook call {@link #stopAll}. A later call replaces the grace period. */
  public synchronized void stopAllOnExit(Duration grace) {
    Durations.nonNegativeNanos("grace", grace);
    Thread hook = new Thread(() -> stopAll(grace), "bobbin-stop-all");
    Runtime.getRuntime().addShutdownHook(hook);
    if (exitHook != null) {
      Runtime.getRuntime().removeShutdownHook(exitHook);
    }
    exitHook = hook;
  }

  private Map<String, ThreadPool> live() {
    pools.values().removeIf(ThreadPool::isTerminated);
    return pools;
  }
}
