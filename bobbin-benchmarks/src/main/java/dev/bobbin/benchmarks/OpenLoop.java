package dev.bobbin.benchmarks;

import static dev.bobbin.benchmarks.Arrivals.spinUntil;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;

/**
 * Tasks that arrive at random, whether or not the pool keeps up. A task's wait counts from when it
 * was due to arrive, so a submitter that is held up hides nothing.
 *
 * @param taskNanos how long {@code work} takes, which with the threads gives the capacity
 * @param percent the share of that capacity that arrives
 */
record OpenLoop(Runnable work, long taskNanos, int percent) implements Round.Opener {
  private static final long COMPUTE_NANOS = 50_000;

  /** A millisecond, and the 50 µs or so by which Linux lets a sleeper lie in. */
  private static final long SLEEP_NANOS = 1_060_000;

  static OpenLoop computing(int percent) {
    return new OpenLoop(() -> spinUntil(System.nanoTime() + COMPUTE_NANOS), COMPUTE_NANOS, percent);
  }

  static OpenLoop sleeping(int percent) {
    return new OpenLoop(() -> PoolBenchmarks.sleep(1), SLEEP_NANOS, percent);
  }

  /** The same, beside a neighbour that takes a core for 1 ms in every 20 or so. */
  Round.Opener disturbed() {
    return (contender, threads, batch) -> {
      Round quiet = open(contender, threads, batch);
      return new Round(
          () -> {
            Thread neighbour = new Thread(OpenLoop::disturb);
            neighbour.start();
            try {
              return quiet.body().call();
            } finally {
              neighbour.interrupt();
              neighbour.join();
            }
          },
          quiet.closer());
    };
  }

  private static void disturb() {
    Random pauses = new Random(1);
    while (!Thread.currentThread().isInterrupted()) {
      spinUntil(System.nanoTime() + MILLISECONDS.toNanos(1));
      LockSupport.parkNanos(MILLISECONDS.toNanos(pauses.nextInt(5, 35)));
    }
  }

  @Override
  public Round open(Contender contender, int threads, int batch) throws Exception {
    Contender.Open pool = contender.open(threads);
    double meanGap = taskNanos * 100.0 / percent / threads;
    return new Round(() -> arrive(pool.executor(), batch, meanGap), pool.closer());
  }

  private int arrive(Executor pool, int batch, double meanGap) throws InterruptedException {
    Arrivals arrivals = new Arrivals(Arrivals.Pattern.RANDOM, meanGap);
    CountDownLatch left = new CountDownLatch(batch);
    long next = System.nanoTime();
    for (int i = 0; i < batch; i++) {
      next = arrivals.awaitNext(next);
      long due = next;
      pool.execute(() -> {
        Latencies.record(System.nanoTime() - due);
        work.run();
        left.countDown();
      });
    }
    left.await();
    return batch;
  }
}
