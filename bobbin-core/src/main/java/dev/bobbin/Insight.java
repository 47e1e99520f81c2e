package dev.bobbin;

import static java.util.Objects.requireNonNull;

import dev.bobbin.internal.engine.Engine;
import dev.bobbin.internal.insight.TaskNamer;
import dev.bobbin.internal.support.Counts;
import dev.bobbin.internal.support.Throttle;
import dev.bobbin.internal.workers.Crew;
import dev.bobbin.internal.workers.Worker;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** All that one pool shows of itself: its figures, its monitors and its MBean. */
final class Insight {
  /** So that worker-2 comes before worker-10. */
  private static final Comparator<WorkerInfo> BY_NAME =
      Comparator.<WorkerInfo>comparingInt(worker -> worker.name().length())
          .thenComparing(WorkerInfo::name);

  private final ThreadPool pool;
  private final Engine engine;
  private final Throttle monitorFailures;

  /**
   * The engine's count can err low for a moment, and a counter that fell would look like a restart.
   */
  private final AtomicLong mostAccepted = new AtomicLong();

  // Guarded by this object's monitor.
  private final List<PoolMonitor> added = new ArrayList<>();
  private final Map<Class<?>, Warning> warnings = new HashMap<>();
  private PoolMonitor chosen = PoolMonitor.NONE;
  private @Nullable PoolBean bean;
  private @Nullable TaskNamer namer;
  private boolean terminated;

  Insight(ThreadPool pool, Engine engine) {
    this.pool = pool;
    this.engine = engine;
    this.monitorFailures = new Throttle(engine.reporter());
  }

  PoolStats stats() {
    Crew crew = engine.crew();
    Counts counts = engine.counts();
    // Before the accepted ones, so that it does not exceed them.
    long completed = engine.completedCount();
    int threads = crew.size();
    return new PoolStats(
        threads,
        Math.min(threads, engine.activeCount()),
        Math.max(threads, crew.largestSize()),
        engine.queue().size(),
        engine.capacity(),
        mostAccepted.accumulateAndGet(Math.max(completed, engine.acceptedCount()), Math::max),
        completed,
        counts.failed.get(),
        counts.refused.get(),
        counts.dropped.get(),
        counts.cancelled.get(),
        counts.timedOut.get());
  }

  List<WorkerInfo> workers() {
    List<WorkerInfo> all = new ArrayList<>();
    List<Thread> busy = new ArrayList<>();
    List<Runnable> tasks = new ArrayList<>();
    for (Map.Entry<Thread, Worker> worker : engine.crew().workers().entrySet()) {
      List<Runnable> nested = pool.futures.nestedRuns.tasksOf(worker.getKey());
      Runnable task = nested.isEmpty() ? worker.getValue().currentTask() : nested.get(0);
      if (task == null) {
        all.add(new WorkerInfo(worker.getKey(), null));
      } else {
        busy.add(worker.getKey());
        tasks.add(task);
      }
    }
    Iterator<String> names = namer().namesOf(tasks).iterator();
    busy.forEach(thread -> all.add(new WorkerInfo(thread, names.next())));
    return all.stream().sorted(BY_NAME).toList();
  }

  synchronized TaskNamer namer() {
    if (namer == null) {
      namer = new TaskNamer(pool.name());
    }
    return namer;
  }

  synchronized PoolMonitor monitor() {
    return chosen;
  }

  synchronized void setMonitor(PoolMonitor monitor) {
    chosen = requireNonNull(monitor, "monitor is null. To have none, use PoolMonitor.NONE.");
    rewire();
  }

  synchronized void addMonitor(PoolMonitor monitor) {
    added.add(requireNonNull(monitor, "monitor is null"));
    rewire();
  }

  synchronized void removeMonitor(PoolMonitor monitor) {
    added.remove(monitor);
    rewire();
  }

  /** Replaces an earlier warning of the same kind. */
  synchronized void warn(Warning warning) {
    if (terminated) {
      return;
    }
    Warning earlier = warnings.put(warning.getClass(), warning);
    if (earlier != null) {
      earlier.end();
      added.remove(earlier);
    }
    addMonitor(warning);
    warning.begin();
  }

  private void rewire() {
    PoolMonitor all = added.stream().reduce(chosen, PoolMonitor::andThen);
    engine.watch(all.equals(PoolMonitor.NONE) ? null : new Monitoring(pool, all, monitorFailures));
  }

  synchronized void registerBean() {
    if (bean == null && !terminated) {
      bean = PoolBean.register(pool);
    }
  }

  synchronized void terminated() {
    terminated = true;
    for (Warning warning : warnings.values()) {
      warning.end();
    }
    if (bean != null) {
      bean.unregister();
    }
  }
}
