package dev.bobbin;

import static java.util.Objects.requireNonNull;

import dev.bobbin.internal.retry.RetryRule;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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

  private static final double JITTER = 0.5;

  final RetryRule rule;
  private final List<Class<? extends Throwable>> types;
  private final List<Predicate<? super Throwable>> tests;

  /** Takes all from the rule but its test. */
  private Retry(
      RetryRule timing,
      List<Class<? extends Throwable>> types,
      List<Predicate<? super Throwable>> tests) {
    this.rule =
        new RetryRule(
            timing.attempts(),
            timing.firstDelayNanos(),
            timing.longestDelayNanos(),
            timing.jitter(),
            timing.delay(),
            this::retries);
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
        new RetryRule(
            attempts, FIRST_DELAY.toNanos(), LONGEST_DELAY.toNanos(), JITTER, null, _ -> true),
        List.of(),
        List.of());
  }

  /**
   * Sets the delay after the first failure, and the most that it doubles to. Each delay is
   * shortened at random by up to the {@link #jitter}. With a first delay of zero, the task is
   * queued again at once.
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
    return timed(nanos.convert(first), nanos.convert(longest), rule.jitter(), null);
  }

  /**
   * Sets the most that a back-off is shortened by, from 0 for exact delays to 1. The default is
   * 0.5.
   */
  public Retry jitter(double fraction) {
    if (!(fraction >= 0 && fraction <= 1)) {
      throw new IllegalArgumentException("jitter: " + fraction + " is not between 0 and 1");
    }
    return timed(rule.firstDelayNanos(), rule.longestDelayNanos(), fraction, rule.delay());
  }

  /**
   * Asks a function for each delay, in place of the back-off: for instance, to follow a server's
   * {@code Retry-After}. Its value is used exactly, and a negative one counts as zero. If it throws
   * or returns null, the task fails with its own failure, to which the function's is added as
   * suppressed.
   *
   * @param function gets the number of the attempt that has failed, from 1, and its failure
   */
  public Retry delay(BiFunction<? super Integer, ? super Throwable, @Nullable Duration> function) {
    return timed(
        rule.firstDelayNanos(),
        rule.longestDelayNanos(),
        rule.jitter(),
        requireNonNull(function, "delay: function is null"));
  }

  private Retry timed(
      long firstNanos,
      long longestNanos,
      double jitter,
      @Nullable BiFunction<? super Integer, ? super Throwable, @Nullable Duration> delay) {
    return new Retry(
        new RetryRule(rule.attempts(), firstNanos, longestNanos, jitter, delay, rule.test()),
        types,
        tests);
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
    return new Retry(rule, Stream.concat(types.stream(), added.stream()).toList(), tests);
  }

  /**
   * Retries only the failures that pass this test, and every earlier one, and are of a type given
   * to {@link #on} if any was. A run timeout is a {@code TimeoutException}.
   */
  public Retry when(Predicate<? super Throwable> test) {
    List<Predicate<? super Throwable>> all = new ArrayList<>(tests);
    all.add(requireNonNull(test, "when: test is null"));
    return new Retry(rule, types, List.copyOf(all));
  }

  private boolean retries(Throwable failure) {
    if (types.isEmpty() && tests.isEmpty()) {
      return failure instanceof Exception && !(failure instanceof InterruptedException);
    }
    return (types.isEmpty() || types.stream().anyMatch(type -> type.isInstance(failure)))
        && tests.stream().allMatch(test -> test.test(failure));
  }
}
