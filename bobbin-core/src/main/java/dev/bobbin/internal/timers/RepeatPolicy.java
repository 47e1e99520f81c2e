package dev.bobbin.internal.timers;

import java.util.function.LongSupplier;

/** When a periodic task runs next. */
public enum RepeatPolicy {
  FIXED_DELAY,
  RATE_CATCHING_UP,
  RATE_RUNNING_ONCE,
  RATE_SKIPPING;

  /**
   * Returns the last deadline that a run stands for, if it was due at {@code due} and starts now.
   */
  long covered(long due, long period, LongSupplier now) {
    return this == RATE_RUNNING_ONCE ? latestBeat(due, period, now) : due;
  }

  /** Returns the next deadline, as a run that stood for {@code covered} ends. */
  long next(long covered, long period, LongSupplier now) {
    return switch (this) {
      case FIXED_DELAY -> Timers.plus(now.getAsLong(), period);
      case RATE_CATCHING_UP -> Timers.plus(covered, period);
      case RATE_RUNNING_ONCE ->
          Math.max(Timers.plus(covered, period), latestBeat(covered, period, now));
      case RATE_SKIPPING -> Timers.plus(latestBeat(covered, period, now), period);
    };
  }

  private static long latestBeat(long beat, long period, LongSupplier now) {
    return beat + Math.max(0, now.getAsLong() - beat) / period * period;
  }
}
