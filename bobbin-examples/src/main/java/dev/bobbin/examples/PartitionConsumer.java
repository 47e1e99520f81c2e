package dev.bobbin.examples;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.bobbin.KeyedTasks;
import dev.bobbin.StopReport;
import dev.bobbin.ThreadPool;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;

/** Handles partitions side by side and each in order, and never commits past a failure. */
final class PartitionConsumer {
  /** The most messages of one partition that are fetched and not yet done. */
  static final int WINDOW = 4;

  private static final long POLL_MILLIS = 10;
  private static final Duration GRACE = Duration.ofSeconds(30);

  interface Handler {
    void handle(Partition partition, long offset) throws Exception;
  }

  private final CountDownLatch stopRequest = new CountDownLatch(1);
  private final List<Partition> partitions;
  private final Handler handler;
  private final ThreadPool pool;

  PartitionConsumer(List<Partition> partitions, Handler handler, Consumer<Throwable> onFailure) {
    this.partitions = partitions;
    this.handler = handler;
    pool = ThreadPool.builder("consumer").threads(partitions.size()).onFailure(onFailure).build();
  }

  /** Polls until every partition is done or halted, or until {@link #requestStop}. */
  StopReport run() throws InterruptedException {
    try (pool) {
      while (partitions.stream().anyMatch(this::hasWork)
          && !stopRequest.await(POLL_MILLIS, MILLISECONDS)) {
        partitions.forEach(this::fillWindow);
      }
      // What has not started is not committed, so the next consumer will fetch it again.
      return pool.stopAfterRunning(GRACE);
    }
  }

  void requestStop() {
    stopRequest.countDown();
  }

  private boolean hasWork(Partition partition) {
    KeyedTasks tasks = pool.tasksOf(partition);
    return !tasks.isHalted() && (partition.hasMore() || tasks.count() > 0);
  }

  private void fillWindow(Partition partition) {
    KeyedTasks tasks = pool.tasksOf(partition);
    try {
      for (int room = WINDOW - tasks.count();
          room > 0 && partition.hasMore() && !tasks.isHalted();
          room--) {
        long offset = partition.fetch();
        pool.task(() -> process(partition, offset)).key(partition).haltKeyOnFailure().execute();
      }
    } catch (RejectedExecutionException refusal) {
      // A message may fail between the look at its key and the submission.
      if (!tasks.isHalted()) {
        throw refusal;
      }
    }
  }

  private long process(Partition partition, long offset) throws Exception {
    handler.handle(partition, offset);
    partition.commit(offset);
    return offset;
  }
}
