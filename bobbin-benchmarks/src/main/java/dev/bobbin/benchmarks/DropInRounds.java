package dev.bobbin.benchmarks;

import static dev.bobbin.benchmarks.Contender.BOBBIN;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.bobbin.ThreadPool;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.DelayQueue;
import java.util.concurrent.Delayed;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** Floods of a pool that a user moved to Bobbin by changing one word. */
final class DropInRounds {
  private DropInRounds() {}

  static Round.Opener either(IntFunction<ExecutorService> own, IntFunction<ExecutorService> jdk) {
    return (contender, threads, batch) ->
        Round.ofFlood(batch, (contender == BOBBIN ? own : jdk).apply(threads));
  }

  static Round.Opener on(Supplier<BlockingQueue<Runnable>> queue) {
    return (contender, threads, batch) -> {
      ExecutorService pool = constructed(contender, threads, queue.get());
      return Round.ofFlood(batch, task -> pool.execute(new Due(task)), pool::shutdownNow);
    };
  }

  static Round synchronous(Contender contender, int threads, int batch) {
    ThreadPoolExecutor pool = constructed(contender, threads, new SynchronousQueue<>());
    pool.setRejectedExecutionHandler(FullRounds::put);
    return Round.ofFlood(batch, pool);
  }

  @SuppressWarnings("unchecked") // It is only given tasks that are Delayed.
  static BlockingQueue<Runnable> delayQueue() {
    return (BlockingQueue<Runnable>) (BlockingQueue<?>) new DelayQueue<Due>();
  }

  private static ThreadPoolExecutor constructed(
      Contender contender, int threads, BlockingQueue<Runnable> queue) {
    return contender == BOBBIN
        ? new ThreadPool(threads, threads, 60, SECONDS, queue)
        : new ThreadPoolExecutor(threads, threads, 60, SECONDS, queue);
  }

  /** A task that every queue takes: it has an order, and its delay is over. */
  private record Due(Runnable task) implements Runnable, Delayed {
    @Override
    public void run() {
      task.run();
    }

    @Override
    public long getDelay(TimeUnit unit) {
      return 0;
    }

    @Override
    public int compareTo(Delayed other) {
      return Long.compare(getDelay(SECONDS), other.getDelay(SECONDS));
    }
  }
}
