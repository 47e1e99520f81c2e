package dev.bobbin.cluster;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.bobbin.cluster.Store.Report;
import dev.bobbin.cluster.Store.Taken;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A worker's one conversation with the store. Each exchange reports what has ended since the last
 * and takes as many tasks as there are free slots, so batches form under load with no waiting.
 */
final class Feed implements Runnable {
  /** Well under the shortest lease, and under the longest step of the clock in renew.lua. */
  private static final long RENEW_NANOS = MILLISECONDS.toNanos(250);

  private static final int TAKEN_AT_ONCE = 1_000;

  private final String name = UUID.randomUUID().toString();
  private final QueueSettings queue;
  private final WorkerSettings worker;
  private final Store store;
  private final Slots slots;
  private final Semaphore news;
  private final Outage outage;
  private final AtomicBoolean rung = new AtomicBoolean();
  private volatile boolean leaving;
  private volatile boolean abandoning;

  private CompletableFuture<?> bell = CompletableFuture.completedFuture(null);
  private long renewAt = System.nanoTime();

  /** When to ask for tasks, if there is a free slot. */
  private long askAt = renewAt;

  Feed(QueueSettings queue, WorkerSettings worker, Store store, Slots slots, Semaphore news) {
    this.queue = queue;
    this.worker = worker;
    this.store = store;
    this.slots = slots;
    this.news = news;
    this.outage = new Outage(queue.say("is worked on again."));
  }

  void takeNoMore() {
    leaving = true;
    news.release();
  }

  void abandonTasks() {
    abandoning = true;
    news.release();
  }

  @Override
  public void run() {
    try {
      while (!isFinished()) {
        try {
          step();
          outage.end();
        } catch (RuntimeException failure) {
          renewAt = System.nanoTime();
          outage.endure(failure);
        }
      }
    } finally {
      slots.shutDownNow();
    }
    // Not after an Error, which a task may have caused: the lease runs out, and the attempt counts.
    leave();
  }

  private boolean isFinished() {
    news.drainPermits();
    if (slots.isShutDown()) {
      leaving = true;
    }
    if (leaving) {
      slots.giveBackUnstarted();
    }
    slots.update();
    return abandoning || (leaving && !slots.anyRuns());
  }

  private void step() {
    long now = System.nanoTime();
    if (now - renewAt >= 0) {
      slots.reconcile(store.renew(name, worker.lease(), worker.maxAttempts()));
      renewAt = System.nanoTime() + RENEW_NANOS;
      askAt = now;
    }
    List<Report> reports = slots.nextReports();
    int wanted = leaving ? 0 : Math.min(slots.free(), TAKEN_AT_ONCE);
    // A worker that was rung asks even if it is full, as that passes the ring on.
    if (rung.getAndSet(false) || !reports.isEmpty() || (wanted > 0 && now - askAt >= 0)) {
      exchange(reports, wanted);
    } else if (wanted > 0) {
      listen();
      awaitNews(Math.min(askAt - now, renewAt - now));
    } else {
      awaitNews(renewAt - now);
    }
  }

  private void exchange(List<Report> reports, int wanted) {
    Taken taken = store.exchange(name, reports, wanted);
    slots.reported(reports);
    taken.deliveries().forEach(slots::accept);
    long due =
        taken.nextDueMillis() < 0 ? RENEW_NANOS : MILLISECONDS.toNanos(taken.nextDueMillis());
    askAt = System.nanoTime() + (taken.mayBeMore() ? 0 : due);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // If the bell fails, the next renewal asks anyway.
  private void listen() {
    if (bell.isDone()) {
      bell = store.bell();
      bell.thenRun(() -> {
        rung.set(true);
        news.release();
      });
    }
  }

  private void awaitNews(long nanos) {
    try {
      news.tryAcquire(nanos, NANOSECONDS);
    } catch (InterruptedException interrupt) {
      leaving = true;
    }
  }

  private void leave() {
    try {
      // No update first: what has ended since the interrupt may be half done, and is given back.
      for (var reports = slots.nextReports(); !reports.isEmpty(); reports = slots.nextReports()) {
        exchange(reports, 0);
      }
      store.leave(name);
    } catch (ServerException failure) {
      QueueSettings.LOG.log(
          WARNING,
          queue.say(
                  "lost a worker that could not sign off, so its unreported tasks will run again. ")
              + failure.getMessage());
    }
  }
}
