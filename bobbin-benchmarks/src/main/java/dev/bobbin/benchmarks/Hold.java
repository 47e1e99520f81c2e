package dev.bobbin.benchmarks;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;

/** Keeps every thread of a pool busy, so that what is submitted stays in its queue. */
final class Hold {
  private final CountDownLatch released = new CountDownLatch(1);

  private Hold() {}

  /** Returns once all are busy. They stay so until released, or until the pool is stopped. */
  static Hold threadsOf(Executor pool, int threads) throws InterruptedException {
    Hold hold = new Hold();
    CountDownLatch held = new CountDownLatch(threads);
    for (int i = 0; i < threads; i++) {
      pool.execute(() -> {
        held.countDown();
        try {
          // Not a future's join, for which ForkJoinPool would start a spare thread.
          hold.released.await();
        } catch (InterruptedException stopped) {
          Thread.currentThread().interrupt();
        }
      });
    }
    held.await();
    return hold;
  }

  void release() {
    released.countDown();
  }
}
