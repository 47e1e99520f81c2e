package dev.bobbin.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.bobbin.ThreadPool;
import java.time.Duration;
import java.util.concurrent.Semaphore;

/** Takes tasks from a {@link ClusterQueue}, as many as it has free threads, and runs them. */
public final class ClusterWorker implements AutoCloseable {
  private static final Duration FOREVER = Duration.ofNanos(Long.MAX_VALUE);

  private final ThreadPool pool;
  private final Slots slots;
  private final Feed feed;
  private final Thread feeder;

  ClusterWorker(QueueSettings queue, WorkerSettings worker, Store store) {
    // The queue is only for a task that comes just before its thread has become idle.
    this.pool =
        ThreadPool.builder(queue.name())
            .threads(worker.threads())
            .queueCapacity(Integer.MAX_VALUE)
            .build();
    Semaphore news = new Semaphore(0);
    this.slots = new Slots(pool, new Handlers(queue, worker.handlers()), worker, news::release);
    this.feed = new Feed(queue, worker, store, slots, news);
    this.feeder = new Thread(null, feed, queue.name() + "-feed", 0, false);
    feeder.setDaemon(false);
    feeder.start();
  }

  /**
   * Returns the worker's own pool, to watch, resize or pause. Submit nothing to it. If it is shut
   * down, the worker leaves.
   */
  public ThreadPool pool() {
    return pool;
  }

  /**
   * Leaves the queue: takes no more tasks, and waits until those that run have ended and are
   * reported. If interrupted, it stops waiting as {@link #stop} does, and the interrupt stays set.
   *
   * @throws IllegalStateException after starting to leave, if one of the worker's tasks calls this
   */
  @Override
  public void close() {
    stop(FOREVER);
  }

  /**
   * Like {@link #close}, but after the grace period interrupts the tasks that still run, and gives
   * them back to the queue. That does not count as an attempt.
   */
  public void stop(Duration grace) {
    long nanos = NANOSECONDS.convert(requireNonNull(grace, "grace is null"));
    takeNoMore();
    if (slots.isRunBy(Thread.currentThread())) {
      throw new IllegalStateException(
          "The worker is leaving, but its own task cannot wait for that.");
    }
    boolean interrupted = !awaitFeeder(nanos);
    feed.abandonTasks();
    // The feeder gives up on a silent server by itself.
    while (feeder.isAlive()) {
      interrupted |= !awaitFeeder(Long.MAX_VALUE);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  void takeNoMore() {
    feed.takeNoMore();
  }

  /** Returns false if interrupted. */
  private boolean awaitFeeder(long nanos) {
    try {
      NANOSECONDS.timedJoin(feeder, nanos);
      return true;
    } catch (InterruptedException interrupt) {
      return false;
    }
  }
}
