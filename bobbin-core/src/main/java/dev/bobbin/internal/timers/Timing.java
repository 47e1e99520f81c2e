package dev.bobbin.internal.timers;

import org.jspecify.annotations.Nullable;

/** What a user asked of one task's times. Each part is null if the pool's default applies. */
public record Timing(
    @Nullable Start start,
    @Nullable RepeatPolicy missedRuns,
    @Nullable Boolean continueAfterFailure) {
  public static final Timing NONE = new Timing(null, null, null);

  public Timing withStart(Start first) {
    return new Timing(first, missedRuns, continueAfterFailure);
  }

  public Timing withMissedRuns(RepeatPolicy policy) {
    return new Timing(start, policy, continueAfterFailure);
  }

  public Timing withContinueAfterFailure(boolean goesOn) {
    return new Timing(start, missedRuns, goesOn);
  }
}
