package dev.bobbin.internal.timers;

import java.util.function.LongSupplier;

/** When a periodic task runs next. */
public enum RepeatPolicy {
  FIXED_DELAY,
  RATE_CATCHING_UP,
  RATE_RUNNING_ONCE,
  RATE_SKIPPING;

  /**
   * Returns the latest deadline that a run satisfies, if it was due at {@code due} and starts now.
   */
  long covered(long due, long period, LongSupplier now) {
    return this == RATE_RUNNING_ONCE ? latestDue(due, period, now) : due;
  }

  /** Returns the next deadline, at the end of a run that satisfied {@code covered}. */
  long next(long covered, long period, LongSupplier now) {
    return switch (this) {
      case FIXED_DELAY -> Timers.plus(now.getAsLong(), period);
      case RATE_CATCHING_UP -> Timers.plus(covered, period);
      case RATE_RUNNING_ONCE ->
          Math.max(Timers.plus(covered, period), latestDue(covered, period, now));
      case RATE_SKIPPING -> Timers.plus(latestDue(covered, period, now), period);
    };
  }

  private static long latestDue(long due, long period, LongSupplier now) {
    return due + Math.max(0, now.getAsLong() - due) / period * period;
  }
}
