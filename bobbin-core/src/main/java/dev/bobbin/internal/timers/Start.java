package dev.bobbin.internal.timers;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * When a task first comes due: after a delay, or at a time on the wall clock.
 *
 * @param at null if it is after the delay
 */
public record Start(long delayNanos, @Nullable Instant at) {}
