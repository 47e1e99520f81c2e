package dev.bobbin;

import static java.util.Objects.requireNonNull;

import dev.bobbin.internal.retry.RetryRule;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;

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
  private final List<Class<? extends Throwable>> types;
  private final List<Predicate<? super Throwable>> tests;

  private Retry(
      int attempts,
      long firstDelayNanos,
      long longestDelayNanos,
      List<Class<? extends Throwable>> types,
      List<Predicate<? super Throwable>> tests) {
    this.rule = new RetryRule(attempts, firstDelayNanos, longestDelayNanos, this::retries);
    this.types = types;
    this.tests = tests;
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
        attempts, FIRST_DELAY.toNanos(), LONGEST_DELAY.toNanos(), List.of(), List.of());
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
    return new Retry(rule.attempts(), nanos.convert(first), nanos.convert(longest), types, tests);
  }

  /**
   * Retries only failures of these types, or of those from an earlier call. A run timeout is a
   * {@code TimeoutException}.
   */
  @SafeVarargs
  @SuppressWarnings("varargs") // The array is only copied.
  public final Retry on(Class<? extends Throwable>... retried) {
    List<Class<? extends Throwable>> added = List.of(retried);
    if (added.isEmpty()) {
      throw new IllegalArgumentException("on: no type is given");
    }
    return with(Stream.concat(types.stream(), added.stream()).toList(), tests);
  }

  /**
   * Retries only the failures that pass this test, and every earlier one, and are of a type given
   * to {@link #on} if any was. A run timeout is a {@code TimeoutException}.
   */
  public Retry when(Predicate<? super Throwable> test) {
    List<Predicate<? super Throwable>> all = new ArrayList<>(tests);
    all.add(requireNonNull(test, "when: test is null"));
    return with(types, List.copyOf(all));
  }

  private Retry with(
      List<Class<? extends Throwable>> newTypes, List<Predicate<? super Throwable>> newTests) {
    return new Retry(
        rule.attempts(), rule.firstDelayNanos(), rule.longestDelayNanos(), newTypes, newTests);
  }

  private boolean retries(Throwable failure) {
    if (types.isEmpty() && tests.isEmpty()) {
      return failure instanceof Exception && !(failure instanceof InterruptedException);
    }
    return (types.isEmpty() || types.stream().anyMatch(type -> type.isInstance(failure)))
        && tests.stream().allMatch(test -> test.test(failure));
  }
}
