package dev.bobbin;

import static java.util.Objects.requireNonNull;

import dev.bobbin.internal.support.Durations;
import dev.bobbin.internal.timers.Cadence;
import dev.bobbin.internal.timers.CalendarCadence;
import dev.bobbin.internal.timers.RepeatPolicy;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * When a task runs again and again. See {@link TaskBuilder#repeat}. It is a value, which tasks and
 * pools can share.
 *
 * <p>{@link #every} and {@link #withDelay} follow monotonic time. The others are calendar
 * schedules, and follow the wall clock: if that is set, or the machine sleeps, they are right again
 * within a minute, and never run twice for one time.
 */
public final class Schedule {
  private final String description;
  private final boolean isCalendar;
  private final Function<RepeatPolicy, Cadence> cadence;

  private Schedule(
      String description, boolean isCalendar, Function<RepeatPolicy, Cadence> cadence) {
    this.description = description;
    this.isCalendar = isCalendar;
    this.cadence = cadence;
  }

  /** Starts a run in every period. After an overrun, see {@link TaskBuilder#missedRuns}. */
  public static Schedule every(Duration period) {
    long nanos = Durations.positiveNanos("every", period);
    return new Schedule("every(" + period + ")", false, missed -> new Cadence.Fixed(nanos, missed));
  }

  /** Starts each run this long after the end of the one before, its retries included. */
  public static Schedule withDelay(Duration gap) {
    long nanos = Durations.positiveNanos("withDelay", gap);
    return new Schedule(
        "withDelay(" + gap + ")", false, _ -> new Cadence.Fixed(nanos, RepeatPolicy.FIXED_DELAY));
  }

  /**
   * Runs once for each date. A time that the clocks skip is moved on by the length of the gap, and
   * one that comes twice runs the first time.
   */
  public static Schedule dailyAt(LocalTime time, ZoneId zone) {
    requireNonNull(time, "dailyAt: time is null");
    requireNonNull(zone, "dailyAt: zone is null");
    return calendar("dailyAt(" + time + ", " + zone + ")", zone, after -> nextAt(time, after));
  }

  private static ZonedDateTime nextAt(LocalTime time, ZonedDateTime after) {
    // From the day before, whose time a gap may have moved past midnight.
    for (LocalDate date = after.toLocalDate().minusDays(1); ; date = date.plusDays(1)) {
      ZonedDateTime run = ZonedDateTime.of(date, time, after.getZone());
      if (run.isAfter(after)) {
        return run;
      }
    }
  }

  /**
   * Runs at the times that a function gives, such as the {@code next} of a cron expression.
   *
   * @param next gets a time in this zone, and returns the first run after it, or null to end the
   *     schedule. If it throws, or returns a time that is not later, the schedule fails
   */
  public static Schedule of(
      ZoneId zone, Function<? super ZonedDateTime, @Nullable ZonedDateTime> next) {
    requireNonNull(zone, "Schedule.of: zone is null");
    return calendar("of(" + zone + ")", zone, requireNonNull(next, "Schedule.of: next is null"));
  }

  private static Schedule calendar(
      String description,
      ZoneId zone,
      Function<? super ZonedDateTime, @Nullable ZonedDateTime> next) {
    return new Schedule(description, true, missed -> new CalendarCadence(zone, next, missed));
  }

  /** The task's policy is null if it has none of its own. */
  Cadence cadence(@Nullable RepeatPolicy ofTask, RepeatPolicy ofPool) {
    return cadence.apply(
        ofTask != null ? ofTask : isCalendar ? RepeatPolicy.RATE_RUNNING_ONCE : ofPool);
  }

  static RepeatPolicy policyOf(MissedRuns missed) {
    return switch (requireNonNull(missed, "missedRuns is null")) {
      case CATCH_UP -> RepeatPolicy.RATE_CATCHING_UP;
      case RUN_ONCE -> RepeatPolicy.RATE_RUNNING_ONCE;
      case SKIP -> RepeatPolicy.RATE_SKIPPING;
    };
  }

  @Override
  public String toString() {
    return "Schedule." + description;
  }
}
