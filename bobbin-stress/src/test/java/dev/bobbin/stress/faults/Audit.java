package dev.bobbin.stress.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.Overflow;
import dev.bobbin.Scheduler;
import dev.bobbin.ThreadPool;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** What must be true of a pool once a fault has passed. */
final class Audit {
  private final Stage stage;
  private final ThreadPool pool;
  private final Cast cast;

  Audit(Stage stage) {
    this.stage = stage;
    this.pool = stage.pool;
    this.cast = stage.cast;
  }

  void run() {
    stage.time.advance(Duration.ofDays(1));
    cast.until("every call returns", cast::actsHaveEnded);
    cast.until(
        "every task starts",
        () -> {
          // Again and again, as a back-off may begin at any time.
          stage.time.advance(Duration.ofDays(1));
          return stage.jobs.stream().noneMatch(Job::isOwed);
        });
    if (!pool.isShutdown()) {
      checkRecovery();
      pool.shutdown();
    }
    cast.until("the pool ends", pool::isTerminated);
    cast.until("every thread ends", cast::workersHaveEnded);
    stage.jobs.forEach(this::checkRuns);
    stage.jobs.forEach(this::checkEnd);
    assertThat(cast.uncaught).allMatch(OutOfMemoryError.class::isInstance);
    assertThat(pool.getTaskCount()).isEqualTo(pool.getCompletedTaskCount());
  }

  /** Every thread still takes work, and no place in the queue has been lost or gained. */
  private void checkRecovery() {
    cast.until("the pool is idle", () -> pool.getActiveCount() == 0 && pool.getQueue().isEmpty());
    pool.setRejectedExecutionHandler(Overflow.abort());
    pool.setKeepAliveTime(1, TimeUnit.HOURS);
    int threads = pool.getMaximumPoolSize();
    CountDownLatch gate = new CountDownLatch(1);
    AtomicInteger started = new AtomicInteger();
    Runnable blocker =
        () -> {
          started.incrementAndGet();
          Job.waitingFor(gate).run();
        };
    for (int busy = 1; busy <= threads; busy++) {
      if (pool instanceof Scheduler timers) {
        timers.schedule(blocker, Duration.ofNanos(1));
        stage.time.advance(Duration.ofNanos(1));
      } else {
        pool.execute(blocker);
      }
      int expected = busy;
      cast.until("each thread takes a task", () -> started.get() == expected);
    }
    assertThat(fill()).as("places in the queue").isEqualTo(pool.getQueueCapacity());
    gate.countDown();
  }

  private int fill() {
    for (int places = 0; ; places++) {
      try {
        pool.execute(() -> {});
      } catch (RejectedExecutionException full) {
        return places;
      }
    }
  }

  private void checkRuns(Job job) {
    int least = job.accepted && !job.isHandedBack() && !job.isCancelled() ? 1 : 0;
    // One that the pool dropped must not run. One that its owner cancelled may have begun.
    int most = job.isCancelled() && (job.ownerCancels || job.mayFailUnrun) ? 1 : least;
    assertThat(job.runs.get()).as("runs of %s", job).isBetween(least, most + job.overflowedCalls);
  }

  private void checkEnd(Job job) {
    if (job.future != null && !job.isHandedBack()) {
      assertThat(job.future).as("future of %s", job).isDone();
      cast.until("each callback runs", () -> !job.hasCallback || job.callbacks.get() > 0);
      assertThat(job.callbacks).as("callbacks of %s", job).hasValue(job.hasCallback ? 1 : 0);
    }
    if (!job.isCancelled() && !stage.stopped) {
      assertThat(job.foundInterrupt).as("another's interrupt reached %s", job).isFalse();
    }
  }
}
