package dev.bobbin.internal.retry;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * When a task that failed is tried again. It holds no thread and no clock.
 *
 * @param jitter the most that a back-off is shortened by, from 0 to 1
 * @param delay if not null, is asked in place of the back-off
 */
public record RetryRule(
    int attempts,
    long firstDelayNanos,
    long longestDelayNanos,
    double jitter,
    @Nullable BiFunction<? super Integer, ? super Throwable, @Nullable Duration> delay,
    Predicate<? super Throwable> test) {

  /** In place of a delay: there is to be no other attempt. */
  static final long NO_RETRY = -1;

  /** Returns the delay after a failed attempt, or {@link #NO_RETRY}. Only the test may throw. */
  long delayAfter(int attempt, Throwable failure) {
    if (attempt >= attempts || !test.test(failure)) {
      return NO_RETRY;
    }
    return delay == null ? backOffAfter(attempt) : askForDelay(attempt, failure);
  }

  /** Doubles with each failure, less the jitter, so that tasks that failed together drift apart. */
  private long backOffAfter(int failures) {
    if (firstDelayNanos == 0) {
      return 0;
    }
    double full =
        Math.min(Math.scalb((double) firstDelayNanos, failures - 1), (double) longestDelayNanos);
    return (long) (full * (1 - jitter * ThreadLocalRandom.current().nextDouble()));
  }

  @SuppressWarnings("ReferenceEquality")
  private long askForDelay(int attempt, Throwable failure) {
    try {
      Duration given = requireNonNull(delay).apply(attempt, failure);
      // A time that has passed, as a Retry-After date may have, means at once.
      return Math.max(0, NANOSECONDS.convert(requireNonNull(given, "Retry.delay gave null")));
    } catch (Throwable broken) {
      if (broken != failure) {
        failure.addSuppressed(broken);
      }
      return NO_RETRY;
    }
  }
}
