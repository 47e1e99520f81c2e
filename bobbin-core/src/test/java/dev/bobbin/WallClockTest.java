package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.internal.timers.Timers;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;

class WallClockTest extends TaskOptionsFixture {
  private static final Instant MIDNIGHT = Instant.parse("2027-01-01T00:00:00Z");
  private static final Schedule AT_NOON = Schedule.dailyAt(LocalTime.NOON, ZoneOffset.UTC);

  /** Two clocks that can be moved apart. The pool does not know when they move. */
  private static final class Clocks implements LongSupplier, InstantSource {
    volatile long nanos;
    volatile Instant wall = MIDNIGHT;

    @Override
    public long getAsLong() {
      return nanos;
    }

    @Override
    public Instant instant() {
      return wall;
    }
  }

  private final Clocks clocks = new Clocks();
  private final ThreadPool pool = pool(builder().threads(1).timeSource(clocks));

  /** Moves both clocks, and does what the timer thread does when it next wakes. */
  private void pass(Duration monotonic, Duration wall) throws InterruptedException {
    pool.parts().timers().get().fireDue();
    clocks.wall = clocks.wall.plus(wall);
    clocks.nanos += monotonic.toNanos();
    pool.parts().timers().get().fireDue();
    assertThat(pool.awaitIdle(HOUR)).isTrue();
  }

  @Test
  void clockThatIsSetForwardBringsOnlyWallClockTimersOn() throws Exception {
    named(pool, "at").at(MIDNIGHT.plus(HOUR)).submit();
    named(pool, "daily").repeat(AT_NOON);
    named(pool, "delay").delay(HOUR).submit();
    named(pool, "every").repeat(Schedule.every(HOUR));

    pass(SECOND, Duration.ofDays(3));

    assertThat(started).containsExactlyInAnyOrder("at", "daily");
    pool.shutdownNow();
  }

  @Test
  void clockThatIsSetBackFiresNothingEarlyAndNothingTwice() throws Exception {
    named(pool, "daily").repeat(AT_NOON);
    pass(Duration.ofHours(12), Duration.ofHours(11));
    assertThat(started).isEmpty();
    pass(HOUR, HOUR);
    assertThat(started).hasSize(1);

    pass(SECOND, HOUR.negated());
    pass(Duration.ofHours(2), Duration.ofHours(2));
    assertThat(started).hasSize(1);

    pass(Duration.ofHours(23), Duration.ofHours(23));
    assertThat(started).hasSize(2);
  }

  @Test
  void timerThatIsSetWhileTheClockIsWrongIsPutRight() throws Exception {
    named(pool, "first").at(MIDNIGHT.plus(Duration.ofDays(9))).submit();
    clocks.wall = MIDNIGHT.minus(Duration.ofDays(1));
    named(pool, "second").at(MIDNIGHT.plus(HOUR)).submit();
    clocks.wall = MIDNIGHT;

    pass(HOUR, HOUR);

    assertThat(started).containsExactly("second");
    pool.shutdownNow();
  }

  @Test
  void timerThreadLooksOnceAMinuteOnlyWhileSuchATimerIsPending() {
    Timers timers = pool.parts().timers().get();
    Task<String> task = named(pool, "at").at(MIDNIGHT.plus(HOUR)).submit();
    assertThat(timers.nanosToSleepUntil(HOUR.toNanos()))
        .isLessThan(Duration.ofMinutes(1).toNanos());

    task.cancel(false);

    assertThat(timers.nanosToSleepUntil(HOUR.toNanos())).isEqualTo(HOUR.toNanos());
  }

  @Test
  void calendarThatWasMadeWhileTheClockWasAheadIsPutRight() throws Exception {
    clocks.wall = MIDNIGHT.plus(Duration.ofDays(365));
    named(pool, "daily").repeat(AT_NOON);

    pass(SECOND, Duration.ofDays(-365));
    pass(Duration.ofHours(12), Duration.ofHours(12));

    assertThat(started).containsExactly("daily");
  }
}
