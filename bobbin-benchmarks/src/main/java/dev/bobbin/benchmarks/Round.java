package dev.bobbin.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.function.IntFunction;

/**
 * One contender's way through a {@link Subject}, ready to be repeated.
 *
 * @param body returns the sum of its tasks' results, which is one for each task if all went well
 * @param closer ends the pool
 */
record Round(Callable<Integer> body, AutoCloseable closer) {
  static final Callable<Integer> ONE = () -> 1;

  /** Makes a contender's round. */
  interface Opener {
    Round open(Contender contender, int threads, int batch) throws Exception;
  }

  /** What {@link RoundBenchmarks} times. */
  interface Subject extends Workload.Subject, Opener {}

  static Round ofFlood(int batch, ExecutorService pool) {
    return ofFlood(batch, pool, pool::shutdownNow);
  }

  /** Executes a batch, then waits until the last has run. */
  static Round ofFlood(int batch, Executor executor, AutoCloseable closer) {
    return new Round(
        () -> {
          CountDownLatch left = new CountDownLatch(batch);
          executeAll(batch, executor, left::countDown);
          left.await();
          return batch;
        },
        closer);
  }

  static void executeAll(int batch, Executor executor, Runnable task) {
    for (int i = 0; i < batch; i++) {
      executor.execute(task);
    }
  }

  /** Submits a batch, then reads each future. */
  static Round ofFutures(int batch, IntFunction<Future<Integer>> submit, AutoCloseable closer) {
    return new Round(() -> sum(submitAll(batch, submit)), closer);
  }

  static List<Future<Integer>> submitAll(int batch, IntFunction<Future<Integer>> submit) {
    List<Future<Integer>> futures = new ArrayList<>(batch);
    for (int i = 0; i < batch; i++) {
      futures.add(submit.apply(i));
    }
    return futures;
  }

  static int sum(Iterable<Future<Integer>> futures)
      throws InterruptedException, ExecutionException {
    int sum = 0;
    for (Future<Integer> future : futures) {
      sum += future.get();
    }
    return sum;
  }
}
