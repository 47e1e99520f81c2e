package dev.bobbin.stress.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.Overflow;
import dev.bobbin.Scheduler;
import dev.bobbin.ThreadPool;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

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
    passTimeUntil("every task starts", () -> stage.jobs.stream().noneMatch(Job::isOwed));
    if (!pool.isShutdown()) {
      checkRecovery();
      pool.shutdown();
    }
    passTimeUntil("the pool ends", pool::isTerminated);
    cast.until("every thread ends", cast::workersHaveEnded);
    stage.jobs.forEach(this::checkRuns);
    stage.jobs.forEach(this::checkEnd);
    assertThat(cast.uncaught).allMatch(OutOfMemoryError.class::isInstance);
    assertThat(pool.getTaskCount()).isEqualTo(pool.getCompletedTaskCount());
  }

  /** Again and again, as a back-off or a wait for a permit may begin at any time. */
  private void passTimeUntil(String expectation, BooleanSupplier condition) {
    cast.until(
        expectation,
        () -> {
          stage.time.advance(Duration.ofDays(1));
          return condition.getAsBoolean();
        });
  }

  /** Every thread still takes work, and no place in the queue has been lost or gained. */
  private void checkRecovery() {
    awaitIdle();
    pool.setRejectedExecutionHandler(Overflow.abort());
    pool.setKeepAliveTime(1, TimeUnit.HOURS);
    if (stage.hasGroups) {
      checkGroup();
    }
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
      passTimeUntil("each thread takes a task", () -> started.get() == expected);
    }
    assertThat(fill(pool)).as("places in the queue").isEqualTo(pool.getQueueCapacity());
    gate.countDown();
  }

  /** The group has lost or gained no place, to run or to wait. */
  private void checkGroup() {
    Executor group = pool.executorForGroup(Stage.GROUP);
    CountDownLatch gate = new CountDownLatch(1);
    Job first = new Job("first of its group", Job.waitingFor(gate), List.of());
    group.execute(first);
    cast.until("the group runs a task", () -> first.running);
    assertThat(fill(group)).as("places in the group").isEqualTo(Stage.MOST_WAITING_IN_A_GROUP);
    gate.countDown();
    awaitIdle();
  }

  private void awaitIdle() {
    passTimeUntil(
        "the pool is idle", () -> pool.getActiveCount() == 0 && pool.getQueue().isEmpty());
  }

  private static int fill(Executor executor) {
    for (int places = 0; ; places++) {
      try {
        executor.execute(() -> {});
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
