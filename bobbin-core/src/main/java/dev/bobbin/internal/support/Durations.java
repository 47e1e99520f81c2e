package dev.bobbin.internal.support;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Checks the lengths of time that users give. */
public final class Durations {
  private Durations() {}

  public static long nonNegativeNanos(String name, Duration length) {
    if (length == null) {
      throw new NullPointerException(name + " is null");
    }
    if (length.isNegative()) {
      throw new IllegalArgumentException(name + ": " + length + " is negative");
    }
    return TimeUnit.NANOSECONDS.convert(length);
  }

  /** A length of more than 292 years counts as that. */
  public static long positiveNanos(String name, Duration length) {
    if (length == null) {
      throw new NullPointerException(name + " is null");
    }
    if (length.isNegative() || length.isZero()) {
      throw new IllegalArgumentException(name + ": " + length + " is not positive");
    }
    return TimeUnit.NANOSECONDS.convert(length);
  }
}
