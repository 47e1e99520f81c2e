package dev.bobbin.benchmarks;

import static dev.bobbin.benchmarks.Contender.BOBBIN;
import static dev.bobbin.benchmarks.Round.ONE;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.bobbin.Results;
import dev.bobbin.ThreadPool;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;

/** The rounds that use a feature of the pool as a whole. */
record PoolRounds(Contender contender, int threads, int batch) {
  /** Bobbin's default bound on the items in flight, given to each peer that takes one. */
  private static final int WINDOW = 512;

  private static final Duration PATIENCE = Duration.ofMinutes(1);

  Round map(boolean ordered) throws Exception {
    List<Integer> items = Collections.nCopies(batch, 1);
    ExecutorService pool = contender.service(threads);
    Callable<Integer> body =
        switch (contender) {
          case BOBBIN -> () -> mapped((ThreadPool) pool, items, ordered);
          case JDK_INVOKE_ALL -> () -> invokedAll(pool, items);
          case JDK_COMPLETION -> () -> inOrderOfCompletion(pool, items);
          default -> () -> inOrderOfSubmission(pool, items);
        };
    return new Round(body, pool::shutdownNow);
  }

  private static int mapped(ThreadPool pool, List<Integer> items, boolean ordered) {
    int sum = 0;
    try (Results<Integer> results = pool.map(items, item -> item)) {
      results.inFlight(WINDOW);
      for (int result : ordered ? results : results.unordered()) {
        sum += result;
      }
    }
    return sum;
  }

  private static int invokedAll(ExecutorService pool, List<Integer> items) throws Exception {
    List<Callable<Integer>> tasks = new ArrayList<>(items.size());
    items.forEach(item -> tasks.add(() -> item));
    return Round.sum(pool.invokeAll(tasks));
  }

  private static int inOrderOfCompletion(ExecutorService pool, List<Integer> items)
      throws Exception {
    CompletionService<Integer> service = new ExecutorCompletionService<>(pool);
    return windowed(items, service::submit, service::take);
  }

  private static int inOrderOfSubmission(ExecutorService pool, List<Integer> items)
      throws Exception {
    Queue<Future<Integer>> futures = new ArrayDeque<>(WINDOW);
    return windowed(items, task -> futures.add(pool.submit(task)), futures::remove);
  }

  private static int windowed(
      List<Integer> items, Consumer<Callable<Integer>> submit, Callable<Future<Integer>> next)
      throws Exception {
    int sum = 0;
    int inFlight = 0;
    for (Integer item : items) {
      if (inFlight == WINDOW) {
        sum += next.call().get();
        inFlight--;
      }
      submit.accept(() -> item);
      inFlight++;
    }
    for (; inFlight > 0; inFlight--) {
      sum += next.call().get();
    }
    return sum;
  }

  Round nested() throws Exception {
    int depth = Fibonacci.depthWithin(batch);
    ExecutorService pool =
        contender == BOBBIN
            ? Contender.bobbin(threads).helpWhileWaiting().build()
            : contender.service(threads);
    return new Round(() -> Fibonacci.computeOn(pool, depth), pool::shutdownNow);
  }

  /** Pauses, queues the batch, resumes, and waits until the pool has nothing left to do. */
  Round pause() throws Exception {
    if (contender == BOBBIN) {
      ThreadPool pool = Contender.bobbin(threads).build();
      return new Round(
          () -> {
            pool.pause();
            List<Future<Integer>> futures = Round.submitAll(batch, i -> pool.submit(ONE));
            pool.resume();
            return sumIf(pool.awaitIdle(PATIENCE), futures);
          },
          pool::shutdownNow);
    }
    Gated pool = new Gated(threads, contender.jdkQueue());
    return new Round(
        () -> {
          pool.gate = new CompletableFuture<>();
          List<Future<Integer>> futures = Round.submitAll(batch, i -> pool.submit(ONE));
          pool.gate.complete(true);
          // The last first, so that this thread too sleeps once, and not for each future.
          futures.get(batch - 1).get();
          return Round.sum(futures);
        },
        pool::shutdownNow);
  }

  /** Makes a pool, holds its threads until the batch is queued, and has it finish and end. */
  Round stop() {
    return new Round(
        () -> {
          ExecutorService pool = contender.service(threads);
          CompletableFuture<Integer> loaded = new CompletableFuture<>();
          Callable<Integer> task = loaded::join;
          List<Future<Integer>> futures = Round.submitAll(batch, i -> pool.submit(task));
          loaded.complete(1);
          return sumIf(stopsInTime(pool), futures);
        },
        () -> {});
  }

  private static boolean stopsInTime(ExecutorService pool) throws InterruptedException {
    if (pool instanceof ThreadPool bobbin) {
      return bobbin.stop(PATIENCE).endedInTime();
    }
    pool.shutdown();
    return pool.awaitTermination(PATIENCE.toSeconds(), SECONDS);
  }

  private int sumIf(boolean inTime, List<Future<Integer>> futures) throws Exception {
    if (!inTime) {
      throw new IllegalStateException(contender.label + " was still busy after " + PATIENCE);
    }
    return Round.sum(futures);
  }

  /** The JDK's pool, paused as its documentation suggests: by a wait in the hook before a task. */
  private static final class Gated extends ThreadPoolExecutor {
    volatile CompletableFuture<Boolean> gate = CompletableFuture.completedFuture(true);

    Gated(int threads, BlockingQueue<Runnable> queue) {
      super(threads, threads, 60, SECONDS, queue);
    }

    @Override
    protected void beforeExecute(Thread thread, Runnable task) {
      gate.join();
    }
  }
}
