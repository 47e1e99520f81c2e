package dev.bobbin.internal.timers;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs at the times that a user's function gives, on the wall clock. Each time is worked out from
 * the one before and not from the clock, so none is used twice if the clock is set back.
 */
public final class CalendarCadence implements Cadence {
  /** Missed times are stepped through up to here, which keeps the phase of "an hour later". */
  private static final int MOST_STEPS = 10_000;

  private final ZoneId zone;
  private final Function<? super ZonedDateTime, @Nullable ZonedDateTime> next;
  private final RepeatPolicy policy;

  /** Volatile, as a timeout may end a run on another thread. */
  private volatile Instant lastStart = Instant.MIN;

  /** No time up to this one may run again. */
  private volatile Instant usedUntil = Instant.MIN;

  private volatile boolean hasAimed;

  public CalendarCadence(
      ZoneId zone,
      Function<? super ZonedDateTime, @Nullable ZonedDateTime> next,
      RepeatPolicy policy) {
    this.zone = zone;
    this.next = next;
    this.policy = policy;
  }

  @Override
  public boolean aimFirst(TaskTimer timer) {
    return aim(timer, after(timer.timers().wallClock.now()));
  }

  @Override
  public void runStarts(TaskTimer timer) {
    lastStart = timer.timers().wallClock.now();
  }

  @Override
  public boolean aimNext(TaskTimer timer) {
    Instant now = timer.timers().wallClock.now();
    Instant missedUntil =
        switch (policy) {
          case RATE_SKIPPING -> now;
          case RATE_RUNNING_ONCE -> lastStart;
          case RATE_CATCHING_UP, FIXED_DELAY -> Instant.MIN;
        };
    // A first run after a delay had no time on the wall clock.
    usedUntil =
        requireNonNullElse(timer.wallTime(), lastStart.equals(Instant.MIN) ? now : lastStart);
    Instant time = after(usedUntil);
    for (int steps = 0; time != null && !time.isAfter(missedUntil); steps++) {
      time = after(steps < MOST_STEPS ? time : missedUntil);
    }
    return aim(timer, time);
  }

  @Override
  public boolean isAimedByCalendar() {
    return hasAimed;
  }

  @Override
  public boolean aimAgain(TaskTimer timer) {
    Instant now = timer.timers().wallClock.now();
    Instant aimed = requireNonNull(timer.wallTime());
    Instant time = after(now.isAfter(usedUntil) ? now : usedUntil);
    return aim(timer, time != null && time.isBefore(aimed) ? time : aimed);
  }

  private boolean aim(TaskTimer timer, @Nullable Instant time) {
    hasAimed = true;
    if (time != null) {
      timer.aimAt(time);
    }
    return time != null;
  }

  private @Nullable Instant after(Instant time) {
    ZonedDateTime asked = time.atZone(zone);
    ZonedDateTime given = next.apply(asked);
    if (given != null && !given.isAfter(asked)) {
      throw new IllegalStateException("it gave " + given + " as the time after " + asked);
    }
    return given == null ? null : given.toInstant();
  }
}
