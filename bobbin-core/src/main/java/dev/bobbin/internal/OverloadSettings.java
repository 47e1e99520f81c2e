package dev.bobbin.internal;

import dev.bobbin.internal.support.Durations;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a pool does to stay useful under overload.
 *
 * @param maxQueueWaitNanos 0 for no limit
 * @param rate starts in each {@code ratePerNanos}, or 0 for no limit
 */
public record OverloadSettings(
    long maxQueueWaitNanos,
    int rate,
    long ratePerNanos,
    int groupRunning,
    int groupQueued,
    @Nullable Supplier<?> groupBy) {
  public static final OverloadSettings NONE =
      new OverloadSettings(0, 0, 0, Integer.MAX_VALUE, Integer.MAX_VALUE, null);

  /** Checks a rate limit, and returns its window. */
  public static long rateWindowNanos(String setting, int starts, Duration per) {
    if (starts < 1) {
      throw new IllegalArgumentException(setting + ": " + starts + " starts is less than 1");
    }
    return Durations.positiveNanos(setting + ": per", per);
  }
}
