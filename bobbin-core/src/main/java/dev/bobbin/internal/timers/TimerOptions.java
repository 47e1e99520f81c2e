package dev.bobbin.internal.timers;

/** A scheduler's settings that cannot change after it is built. */
public record TimerOptions(int maxPending, RepeatPolicy fixedRate, boolean continueAfterFailure) {

  public static final TimerOptions DEFAULTS =
      new TimerOptions(10_000_000, RepeatPolicy.RATE_CATCHING_UP, false);
}
