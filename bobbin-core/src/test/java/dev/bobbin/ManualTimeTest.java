package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ManualTimeTest extends TaskOptionsFixture {
  private final ThreadPool pool = pool(builder().threads(1).timeSource(time));

  @Test
  void eachRunOfAYearReadsItsOwnDueTime() {
    List<Instant> seen = new ArrayList<>();
    Scheduler scheduler = audited(onManualTime().build());
    scheduler.scheduleWithFixedDelay(() -> seen.add(time.instant()), HOUR, HOUR);

    time.runFor(Duration.ofDays(365));

    assertThat(seen)
        .isEqualTo(
            IntStream.rangeClosed(1, 8_760)
                .mapToObj(hours -> Instant.EPOCH.plus(HOUR.multipliedBy(hours)))
                .toList());
  }

  @Test
  void workThatPassesBetweenPoolsSettlesBeforeTimeMoves() {
    ThreadPool other = pool(builder().timeSource(time));
    List<Instant> seen = new CopyOnWriteArrayList<>();
    Future<?> job =
        pool.task(() ->
                other.execute(
                    () -> pool.task(() -> seen.add(time.instant())).delay(SECOND).submit()))
            .repeat(Schedule.every(HOUR));

    time.runFor(HOUR.multipliedBy(500).plus(SECOND));

    job.cancel(false);
    assertThat(seen).hasSize(500).allMatch(instant -> instant.getEpochSecond() % 3_600 == 1);
  }

  @Test
  void retriesAndTheRateLimitFollowIt() {
    List<Long> seconds = new CopyOnWriteArrayList<>();
    pool.setRateLimit(1, Duration.ofSeconds(10));
    Task<?> task =
        pool.task(
                () -> {
                  seconds.add(time.instant().getEpochSecond());
                  throw new IOException("down");
                })
            .retry(Retry.attempts(4).backOff(Duration.ofSeconds(4), HOUR).jitter(0))
            .submit();

    time.runFor(HOUR);

    assertThat(seconds).containsExactly(0L, 10L, 20L, 36L);
    assertThat(task.exceptionNow()).hasMessage("down");
  }

  @Test
  void blockedTaskIsLeftToItsTimeout() {
    Task<String> task = hanging(pool, "hanging").runTimeout(HOUR).retry(atOnce(2)).submit();
    Task<Instant> behind = pool.task(time::instant).priority(Priority.LOW).delay(SECOND).submit();

    time.runFor(Duration.ofDays(1));

    assertThat(task.exceptionNow()).isInstanceOf(TimeoutException.class);
    assertThat(interrupts).hasValue(2);
    assertThat(behind.resultNow()).isEqualTo(Instant.EPOCH.plus(HOUR.multipliedBy(2)));
  }

  @Test
  void blockedTaskWithNoTimeoutIsNamed() {
    pool.task(blocker()).name("stuck").submit();

    assertThatThrownBy(() -> time.runFor(HOUR))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContainingAll("Pool \"test\" has not settled", "\"stuck\"");
    assertThat(time.getAsLong()).isZero();
  }

  @Test
  void blockedTaskThatIsReleasedSettlesBeforeTimeMoves() {
    ThreadPool other = pool(builder().timeSource(time));
    Task<?> awaited = other.task(NOTHING).delay(SECOND).submit();
    Task<Instant> waiting =
        pool.task(
                () -> {
                  awaited.get();
                  Thread.sleep(20);
                  return time.instant();
                })
            .timeout(HOUR)
            .submit();

    time.runFor(Duration.ofDays(1));

    assertThat(waiting.resultNow()).isEqualTo(Instant.EPOCH.plus(SECOND));
  }

  @Test
  void taskThatWaitsForABlockedOneIsLeftToThatOnesTimeout() {
    ThreadPool other = pool(builder().timeSource(time));
    Future<String> outer = pool.submit(() -> hanging(other, "inner").timeout(HOUR).submit().get());

    time.runFor(Duration.ofDays(1));

    assertThat(outer.exceptionNow()).hasCauseInstanceOf(TimeoutException.class);
  }
}
