package dev.bobbin.internal.timers;

import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A scheduler's settings that cannot change after it is built.
 *
 * @param timeSource nanoseconds that never fall, or null for {@link System#nanoTime}
 */
public record TimerOptions(
    int maxPending,
    RepeatPolicy fixedRate,
    boolean continueAfterFailure,
    @Nullable LongSupplier timeSource) {

  public static final TimerOptions DEFAULTS =
      new TimerOptions(10_000_000, RepeatPolicy.RATE_CATCHING_UP, false, null);
}
