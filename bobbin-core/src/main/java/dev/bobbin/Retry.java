package dev.bobbin;

import static java.util.Objects.requireNonNull;

import dev.bobbin.internal.control.RetryRule;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * How a task that fails is tried again. It is a value, which tasks and pools can share.
 *
 * <pre>{@code
 * Retry.attempts(5).backOff(Duration.ofMillis(50), Duration.ofSeconds(2)).on(IOException.class)
 * }</pre>
 */
public final class Retry {
  private static final Duration FIRST_DELAY = Duration.ofMillis(100);
  private static final Duration LONGEST_DELAY = Duration.ofSeconds(30);

  final RetryRule rule;

  private Retry(RetryRule rule) {
    this.rule = rule;
  }

  /**
   * Allows this many attempts, the first included. By default the back-off goes from 100 ms to 30
   * s, and follows any {@link Exception} but an {@link InterruptedException}.
   */
  public static Retry attempts(int attempts) {
    if (attempts < 1) {
      throw new IllegalArgumentException("attempts: " + attempts + " is less than 1");
    }
    return new Retry(
        new RetryRule(
            attempts,
            FIRST_DELAY.toNanos(),
            LONGEST_DELAY.toNanos(),
            failure -> failure instanceof Exception && !(failure instanceof InterruptedException)));
  }

  /**
   * Sets the delay after the first failure, and the most that it doubles to. Each delay is
   * shortened at random by up to half. With a first delay of zero, the task is queued again at
   * once.
   */
  public Retry backOff(Duration first, Duration longest) {
    if (requireNonNull(first, "backOff: first is null").isNegative()) {
      throw new IllegalArgumentException("backOff: first delay " + first + " is negative");
    }
    if (requireNonNull(longest, "backOff: longest is null").compareTo(first) < 0) {
      throw new IllegalArgumentException(
          "backOff: first delay " + first + " exceeds longest " + longest);
    }
    TimeUnit nanos = TimeUnit.NANOSECONDS;
    return new Retry(
        new RetryRule(rule.attempts(), nanos.convert(first), nanos.convert(longest), rule.test()));
  }

  /** Retries only failures of these types. A run timeout is a {@code TimeoutException}. */
  @SafeVarargs
  @SuppressWarnings("varargs") // The array is only copied.
  public final Retry on(Class<? extends Throwable>... types) {
    List<Class<? extends Throwable>> retried = List.of(types);
    if (retried.isEmpty()) {
      throw new IllegalArgumentException("on: no type is given");
    }
    return when(failure -> retried.stream().anyMatch(type -> type.isInstance(failure)));
  }

  /** Retries only the failures that pass this test. A run timeout is a {@code TimeoutException}. */
  public Retry when(Predicate<? super Throwable> test) {
    requireNonNull(test, "when: test is null");
    return new Retry(
        new RetryRule(rule.attempts(), rule.firstDelayNanos(), rule.longestDelayNanos(), test));
  }
}
