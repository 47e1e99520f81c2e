package dev.bobbin.benchmarks;

import static dev.bobbin.benchmarks.Round.ONE;
import static java.util.concurrent.TimeUnit.MINUTES;

import dev.bobbin.ThreadPool;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;

/** The rounds of each call that a pool with room takes. */
final class CallRounds {
  private static final int TASKS_BETWEEN_READINGS = 50;

  private CallRounds() {}

  static Round execute(Contender contender, int threads, int batch) throws Exception {
    Contender.Open open = contender.open(threads);
    return Round.ofFlood(batch, open.executor(), open.closer());
  }

  static Round submit(Contender contender, int threads, int batch) throws Exception {
    Contender.Open open = contender.open(threads);
    return Round.ofFutures(batch, i -> open.submitter().apply(ONE), open.closer());
  }

  static Round supplyAsync(Contender contender, int threads, int batch) throws Exception {
    Contender.Open open = contender.open(threads);
    return Round.ofFutures(
        batch, i -> CompletableFuture.supplyAsync(() -> 1, open.executor()), open.closer());
  }

  static Round invokeAll(Contender contender, int threads, int batch) throws Exception {
    ExecutorService pool = contender.service(threads);
    List<Callable<Integer>> tasks = Collections.nCopies(batch, ONE);
    return new Round(() -> Round.sum(pool.invokeAll(tasks)), pool::shutdownNow);
  }

  static Round invokeAny(Contender contender, int threads, int batch) throws Exception {
    ExecutorService pool = contender.service(threads);
    List<Callable<Integer>> tasks = Collections.nCopies(batch, () -> batch);
    return new Round(() -> pool.invokeAny(tasks), pool::shutdownNow);
  }

  /** A binary tree of tasks, in which each executes its children and waits for neither. */
  static Round fanOut(Contender contender, int threads, int batch) throws Exception {
    Contender.Open open = contender.open(threads);
    return new Round(
        () -> {
          CountDownLatch left = new CountDownLatch(batch);
          branch(open.executor(), batch, left);
          left.await();
          return batch;
        },
        open.closer());
  }

  private static void branch(Executor executor, int tasks, CountDownLatch left) {
    if (tasks > 0) {
      executor.execute(() -> {
        branch(executor, tasks / 2, left);
        branch(executor, (tasks - 1) / 2, left);
        left.countDown();
      });
    }
  }

  /** A flood whose submitter keeps reading the pool's figures. */
  static Round stats(Contender contender, int threads, int batch) throws Exception {
    ThreadPoolExecutor pool = (ThreadPoolExecutor) contender.service(threads);
    long[] tasksAndSum = new long[2];
    Executor reading =
        task -> {
          pool.execute(task);
          if (++tasksAndSum[0] % TASKS_BETWEEN_READINGS == 0) {
            tasksAndSum[1] += figuresOf(pool);
          }
        };
    return Round.ofFlood(batch, reading, pool::shutdownNow);
  }

  private static long figuresOf(ThreadPoolExecutor pool) {
    if (pool instanceof ThreadPool bobbin) {
      return bobbin.stats().hashCode();
    }
    return pool.getCompletedTaskCount()
        + pool.getTaskCount()
        + pool.getPoolSize()
        + pool.getActiveCount()
        + pool.getQueue().size();
  }

  /** Makes a pool, uses it, and waits for it to end. */
  static Round lifetime(Contender contender, int threads, int batch) {
    return new Round(
        () -> {
          ExecutorService pool = contender.service(threads);
          int sum = Round.sum(Round.submitAll(batch, i -> pool.submit(ONE)));
          pool.shutdown();
          return pool.awaitTermination(1, MINUTES) ? sum : 0;
        },
        () -> {});
  }
}
