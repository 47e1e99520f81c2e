package dev.bobbin.cluster;

import static java.lang.System.Logger.Level.WARNING;

import dev.bobbin.ThreadPool;
import dev.bobbin.cluster.Store.Delivery;
import dev.bobbin.cluster.Store.Report;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The tasks that a worker holds, from delivery until the store has their report. Only the feed's
 * thread changes it; the pool's threads hand their reports over through a queue.
 */
final class Slots {
  private static final int REPORTS_AT_ONCE = 1_000;

  private final ThreadPool pool;
  private final Handlers handlers;
  private final WorkerSettings settings;
  private final Runnable wakeFeed;
  private final Map<String, Run> runs = new ConcurrentHashMap<>();
  private final Queue<Report> ended = new ConcurrentLinkedQueue<>();
  private final Map<String, Report> unreported = new LinkedHashMap<>();

  /** A task on its last attempt. It gets the worker to itself, so that a death can be blamed. */
  private @Nullable Run suspect;

  private boolean suspectWaits;
  private long suspectWaitsUntil;
  private boolean refused;

  Slots(ThreadPool pool, Handlers handlers, WorkerSettings settings, Runnable wakeFeed) {
    this.pool = pool;
    this.handlers = handlers;
    this.settings = settings;
    this.wakeFeed = wakeFeed;
  }

  void accept(Delivery delivery) {
    // A restart can make the server forget a delivery, and repeat it.
    if (holds(delivery.entry())) {
      return;
    }
    Run run = new Run(delivery);
    runs.put(delivery.entry(), run);
    if (delivery.attempt() < settings.maxAttempts()) {
      start(run);
    } else if (suspect == null) {
      suspect = run;
      suspectWaits = true;
      suspectWaitsUntil = System.nanoTime() + settings.lease().toNanos();
    } else {
      run.giveBack();
    }
  }

  /** Frees the slots of tasks that have ended, and starts a suspect whose turn has come. */
  void update() {
    for (Report report = ended.poll(); report != null; report = ended.poll()) {
      if (Objects.equals(runs.remove(report.entry()), suspect)) {
        suspect = null;
      }
      unreported.put(report.entry(), report);
    }
    boolean alone = runs.size() == 1 && unreported.isEmpty();
    if (suspect != null && suspectWaits && (alone || System.nanoTime() - suspectWaitsUntil > 0)) {
      suspectWaits = false;
      start(suspect);
    }
  }

  /** Gives back the entries of a reply that never came, and tries a refusing pool again. */
  void reconcile(List<String> heldByStore) {
    refused = false;
    heldByStore.stream()
        .filter(entry -> !holds(entry))
        .forEach(entry -> unreported.put(entry, Report.givenBack(entry)));
    if (pool.isPaused()) {
      giveBackUnstarted();
    }
  }

  void giveBackUnstarted() {
    runs.values().forEach(Run::giveBack);
  }

  /** Returns how many more tasks could start at once. */
  int free() {
    boolean closed = suspect != null || refused || pool.isPaused();
    return closed ? 0 : Math.max(0, pool.getMaximumPoolSize() - runs.size());
  }

  List<Report> nextReports() {
    List<Report> batch = new ArrayList<>();
    long size = 0;
    for (Report report : unreported.values()) {
      if (size > Store.BATCH_BYTES || batch.size() == REPORTS_AT_ONCE) {
        break;
      }
      batch.add(report);
      size += report.outcome().length();
    }
    return batch;
  }

  void reported(List<Report> reports) {
    reports.forEach(report -> unreported.remove(report.entry()));
  }

  boolean anyRuns() {
    return !runs.isEmpty();
  }

  boolean isRunBy(Thread thread) {
    return runs.values().stream().anyMatch(run -> thread.equals(run.thread));
  }

  boolean isShutDown() {
    return pool.isShutdown();
  }

  void shutDownNow() {
    pool.shutdownNow();
  }

  private boolean holds(String entry) {
    return runs.containsKey(entry) || unreported.containsKey(entry);
  }

  private void start(Run run) {
    try {
      pool.execute(run);
    } catch (RejectedExecutionException refusal) {
      refused = true;
      run.giveBack();
      if (!pool.isShutdown()) {
        QueueSettings.LOG.log(WARNING, "A task goes back to its queue", refusal);
      }
    }
  }

  /** A delivery, which is either run or given back: whoever claims it first decides. */
  private final class Run implements Runnable {
    private final Delivery delivery;
    private final AtomicBoolean claimed = new AtomicBoolean();
    private volatile @Nullable Thread thread;

    Run(Delivery delivery) {
      this.delivery = delivery;
    }

    @Override
    public void run() {
      if (claimed.compareAndSet(false, true)) {
        thread = Thread.currentThread();
        // Stands only if not even the failure can be described. Giving it back would never end.
        Report report = handlers.undescribed(delivery);
        try {
          report = handlers.run(delivery, pool::isShutdown);
        } finally {
          end(report);
        }
      }
    }

    void giveBack() {
      if (claimed.compareAndSet(false, true)) {
        end(Report.givenBack(delivery.entry()));
      }
    }

    private void end(Report report) {
      ended.add(report);
      wakeFeed.run();
    }

    @Override
    public String toString() {
      return "task " + Format.quote(delivery.id());
    }
  }
}
