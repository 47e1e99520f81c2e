package dev.bobbin.benchmarks;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;

/** Chains of asynchronous stages, with {@code batch} stages in all. */
record Chains(Executor executor, int batch) {
  private static final int CHAINS = 16;

  /** Builds the chains, joins them, and returns the stages of those that gave the right result. */
  int built() {
    CompletableFuture<?>[] ends = new CompletableFuture<?>[CHAINS];
    for (int chain = 0; chain < CHAINS; chain++) {
      CompletableFuture<Boolean> stage = CompletableFuture.completedFuture(true);
      for (int i = chain; i < batch; i += CHAINS) {
        stage = stage.thenApplyAsync(value -> !value, executor);
      }
      ends[chain] = stage;
    }
    CompletableFuture.allOf(ends).join();
    int right = 0;
    for (int chain = 0; chain < CHAINS; chain++) {
      int stages = (batch - chain + CHAINS - 1) / CHAINS;
      right += ends[chain].join().equals(stages % 2 == 0) ? stages : 0;
    }
    return right;
  }

  /** Each stage makes the next, as in an asynchronous loop. Returns once every chain has ended. */
  int looping() throws InterruptedException {
    CountDownLatch left = new CountDownLatch(CHAINS);
    for (int chain = 0; chain < CHAINS; chain++) {
      loopFrom(chain, left);
    }
    left.await();
    return batch;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The latch stands for the futures.
  private void loopFrom(int stage, CountDownLatch left) {
    if (stage < batch) {
      CompletableFuture.runAsync(() -> loopFrom(stage + CHAINS, left), executor);
    } else {
      left.countDown();
    }
  }
}
