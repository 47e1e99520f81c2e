package dev.bobbin.benchmarks;

import static dev.bobbin.benchmarks.Contender.BOBBIN;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.bobbin.Overflow;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;

/** The rounds on a full pool: each overflow policy, beside the JDK's nearest. */
final class FullRounds {
  private static final int SHORT_QUEUE = 100;

  private FullRounds() {}

  /** No thread makes progress, so every task meets the policy. */
  static Round.Opener stuck(Overflow own, RejectedExecutionHandler jdk) {
    return (contender, threads, batch) -> {
      ThreadPoolExecutor pool = pool(contender, threads, SHORT_QUEUE, own, jdk);
      Hold.threadsOf(pool, threads);
      Round.executeAll(SHORT_QUEUE, pool, () -> {});
      return new Round(() -> overflow(pool, batch), pool::shutdownNow);
    };
  }

  private static int overflow(ThreadPoolExecutor pool, int batch) {
    for (int i = 0; i < batch; i++) {
      try {
        pool.execute(() -> {});
      } catch (RejectedExecutionException _) {
        // What abort() is timed for.
      }
    }
    return pool.getQueue().remainingCapacity() == 0 ? batch : 0;
  }

  /** The batch is far longer than the queue, and every task runs. */
  static Round.Opener flooded(int capacity, Overflow own, RejectedExecutionHandler jdk) {
    return (contender, threads, batch) ->
        Round.ofFlood(batch, pool(contender, threads, capacity, own, jdk));
  }

  static Round.Opener blocking(int capacity) {
    return flooded(capacity, Overflow.block(), FullRounds::put);
  }

  /** The JDK's nearest is a queue with no bound. */
  static Round growing(Contender contender, int threads, int batch) {
    ExecutorService pool =
        contender == BOBBIN
            ? bobbin(threads, SHORT_QUEUE, Overflow.grow(threads, Contender.CAPACITY))
            : Executors.newFixedThreadPool(threads);
    return Round.ofFlood(batch, pool);
  }

  /** The handler that the JDK's users write, as it has no policy that blocks. */
  static void put(Runnable task, ThreadPoolExecutor pool) {
    try {
      pool.getQueue().put(task);
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
      throw new RejectedExecutionException(interrupt);
    }
  }

  private static ThreadPoolExecutor pool(
      Contender contender, int threads, int capacity, Overflow own, RejectedExecutionHandler jdk) {
    if (contender == BOBBIN) {
      return bobbin(threads, capacity, own);
    }
    BlockingQueue<Runnable> queue =
        capacity == 0 ? new SynchronousQueue<>() : new ArrayBlockingQueue<>(capacity);
    return new ThreadPoolExecutor(threads, threads, 60, SECONDS, queue, jdk);
  }

  private static ThreadPoolExecutor bobbin(int threads, int capacity, Overflow policy) {
    return Contender.bobbin(threads).queueCapacity(capacity).whenFull(policy).build();
  }
}
