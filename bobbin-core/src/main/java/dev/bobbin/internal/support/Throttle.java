package dev.bobbin.internal.support;

import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps one kind of warning to one line a minute, and says how many it left out. */
public final class Throttle {
  private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final Reporter reporter;

  // Guarded by this object's monitor.
  private boolean hasSpoken;
  private long spokeAt;
  private long leftOut;

  public Throttle(Reporter reporter) {
    this.reporter = reporter;
  }

  /** Asks for the text only if it is to be logged, and returns whether it was. */
  public boolean warn(long now, Supplier<String> predicate, @Nullable Throwable cause) {
    long earlier = takeTurn(now);
    if (earlier >= 0) {
      String since = earlier == 0 ? "" : " (" + earlier + " more like this since the last)";
      reporter.warn(predicate.get() + since, cause);
    }
    return earlier >= 0;
  }

  public synchronized boolean isQuietAt(long now) {
    return hasSpoken && now - spokeAt < QUIET_NANOS;
  }

  /** Returns how many were left out before this one, or -1 if it is too. */
  private synchronized long takeTurn(long now) {
    if (isQuietAt(now)) {
      leftOut++;
      return -1;
    }
    long earlier = leftOut;
    hasSpoken = true;
    spokeAt = now;
    leftOut = 0;
    return earlier;
  }
}
