package dev.bobbin.internal.observe;

import static java.util.Objects.requireNonNull;

import dev.bobbin.PoolMonitor;
import dev.bobbin.PoolStats;
import dev.bobbin.ThreadPool;
import dev.bobbin.WorkerInfo;
import dev.bobbin.internal.dispatch.Dispatcher;
import dev.bobbin.internal.futures.NestedRuns;
import dev.bobbin.internal.retry.Alarms;
import dev.bobbin.internal.support.Counts;
import dev.bobbin.internal.support.Reporter;
import dev.bobbin.internal.support.Throttle;
import dev.bobbin.internal.workers.Worker;
import dev.bobbin.internal.workers.WorkerSet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One pool's statistics, monitors and MBean. It refers to the {@code ThreadPool} only while a
 * monitor or the MBean needs it, so that an unreachable pool can be collected.
 */
public final class PoolObserver {
  /** So that worker-2 comes before worker-10. */
  private static final Comparator<WorkerInfo> BY_NAME =
      Comparator.<WorkerInfo>comparingInt(worker -> worker.name().length())
          .thenComparing(WorkerInfo::name);

  private static final int MOST_NAMES = 5;

  private final String name;
  private final NestedRuns nestedRuns;
  private final Alarms alarms;
  private final Dispatcher dispatcher;
  private final Throttle monitorFailures;

  /**
   * The highest accepted count reported so far. The dispatcher's can be briefly too low, and a
   * metrics system would take a counter that fell for a restart.
   */
  private final AtomicLong mostAccepted = new AtomicLong();

  // Guarded by this object's monitor.
  private final List<PoolMonitor> added = new ArrayList<>();
  private final Map<Class<?>, Warning> warnings = new HashMap<>();
  private PoolMonitor chosen = PoolMonitor.NONE;
  private @Nullable PoolBean bean;
  private @Nullable TaskNamer namer;
  private boolean terminated;

  public PoolObserver(String name, Dispatcher dispatcher, NestedRuns nestedRuns, Alarms alarms) {
    this.name = name;
    this.nestedRuns = nestedRuns;
    this.alarms = alarms;
    this.dispatcher = dispatcher;
    this.monitorFailures = new Throttle(dispatcher.reporter());
  }

  public PoolStats stats() {
    WorkerSet workers = dispatcher.workers();
    Counts counts = dispatcher.counts();
    // Read before the accepted count, so that it does not exceed that.
    long completed = dispatcher.completedCount();
    int threads = workers.size();
    return new PoolStats(
        threads,
        Math.min(threads, dispatcher.activeCount()),
        Math.max(threads, workers.largestSize()),
        dispatcher.queue().size(),
        dispatcher.capacity(),
        mostAccepted.accumulateAndGet(Math.max(completed, dispatcher.acceptedCount()), Math::max),
        completed,
        counts.failed.get(),
        counts.refused.get(),
        counts.dropped.get(),
        counts.cancelled.get(),
        counts.timedOut.get());
  }

  /** {@code info} gets each thread, with the name of its task or null. */
  public List<WorkerInfo> workers(BiFunction<Thread, @Nullable String, WorkerInfo> info) {
    List<WorkerInfo> all = new ArrayList<>();
    List<Thread> busy = new ArrayList<>();
    List<Runnable> tasks = new ArrayList<>();
    for (Map.Entry<Thread, Worker> worker : dispatcher.workers().byThread().entrySet()) {
      List<Runnable> nested = nestedRuns.tasksOf(worker.getKey());
      Runnable task = nested.isEmpty() ? worker.getValue().currentTask() : nested.get(0);
      if (task == null) {
        all.add(info.apply(worker.getKey(), null));
      } else {
        busy.add(worker.getKey());
        tasks.add(task);
      }
    }
    Iterator<String> names = namer().namesOf(tasks).iterator();
    busy.forEach(thread -> all.add(info.apply(thread, names.next())));
    return all.stream().sorted(BY_NAME).toList();
  }

  /** Names some of the tasks that workers are running. */
  public String describeRunningTasks() {
    List<Runnable> tasks =
        dispatcher.workers().byThread().values().stream()
            .flatMap(worker -> Stream.ofNullable(worker.currentTask()))
            .toList();
    return Reporter.quoteSome(namer().namesOf(tasks), MOST_NAMES);
  }

  private synchronized TaskNamer namer() {
    if (namer == null) {
      namer = new TaskNamer(name);
    }
    return namer;
  }

  public synchronized PoolMonitor monitor() {
    return chosen;
  }

  public synchronized void setMonitor(ThreadPool pool, PoolMonitor monitor) {
    chosen = requireNonNull(monitor, "monitor is null. To have none, use PoolMonitor.NONE.");
    installMonitors(pool);
  }

  public synchronized void addMonitor(ThreadPool pool, PoolMonitor monitor) {
    added.add(requireNonNull(monitor, "monitor is null"));
    installMonitors(pool);
  }

  public synchronized void removeMonitor(ThreadPool pool, PoolMonitor monitor) {
    added.remove(monitor);
    installMonitors(pool);
  }

  public void warnOfLongTasks(ThreadPool pool, long limitNanos) {
    warn(pool, new LongTaskWarning(dispatcher, alarms, limitNanos, nestedRuns, namer()));
  }

  public void warnOfFullQueue(ThreadPool pool, long limitNanos) {
    warn(pool, new FullQueueWarning(dispatcher, alarms, limitNanos, pool));
  }

  /** Replaces an earlier warning of the same kind. */
  private synchronized void warn(ThreadPool pool, Warning warning) {
    if (terminated) {
      return;
    }
    Warning earlier = warnings.put(warning.getClass(), warning);
    if (earlier != null) {
      earlier.end();
      added.remove(earlier);
    }
    addMonitor(pool, warning);
    warning.begin();
  }

  private void installMonitors(ThreadPool pool) {
    PoolMonitor all = added.stream().reduce(chosen, PoolMonitor::andThen);
    dispatcher.observe(
        all.equals(PoolMonitor.NONE) ? null : new Monitoring(pool, all, monitorFailures));
  }

  public synchronized void registerBean(ThreadPool pool) {
    if (bean == null && !terminated) {
      bean = PoolBean.register(pool, dispatcher.reporter());
    }
  }

  public synchronized void terminated() {
    terminated = true;
    for (Warning warning : warnings.values()) {
      warning.end();
    }
    if (bean != null) {
      bean.unregister();
    }
  }
}
