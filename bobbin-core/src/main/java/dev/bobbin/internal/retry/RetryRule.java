package dev.bobbin.internal.retry;

import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;

/** When a task that failed is tried again. It holds no thread and no clock. */
public record RetryRule(
    int attempts, long firstDelayNanos, long longestDelayNanos, Predicate<? super Throwable> test) {

  /** Doubles with each failure, less up to half, so that tasks that failed together drift apart. */
  long delayAfter(int failures) {
    if (firstDelayNanos == 0) {
      return 0;
    }
    double full =
        Math.min(Math.scalb((double) firstDelayNanos, failures - 1), (double) longestDelayNanos);
    return (long) (full * ThreadLocalRandom.current().nextDouble(0.5, 1));
  }
}
