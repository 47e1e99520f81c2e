package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.ref.WeakReference;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RepeatTest extends TaskOptionsFixture {
  private static final Schedule HOURLY = Schedule.every(HOUR);
  private static final Schedule HOURLY_CALENDAR =
      Schedule.of(ZoneOffset.UTC, time -> time.plusHours(1));

  /** The minutes at which attempts have started. */
  private final List<Long> minutes = new CopyOnWriteArrayList<>();

  private final ThreadPool pool = pool(builder().threads(2).timeSource(time));

  private void note() {
    minutes.add(Duration.ofNanos(time.getAsLong()).toMinutes());
  }

  private TaskBuilder<?> failingOn(ThreadPool on, Integer... attempts) {
    return on.task(() -> {
      note();
      if (List.of(attempts).contains(minutes.size())) {
        throw new IllegalStateException("attempt " + minutes.size());
      }
    });
  }

  private void expectReported(String message) {
    assertThat(uncaught.poll()).hasMessageContaining(message);
  }

  @Test
  void firstRunIsOnePeriodAwayUnlessAStartIsGiven() {
    pool.task(this::note).repeat(HOURLY);
    pool.task(this::note).delay(Duration.ofMinutes(5)).repeat(HOURLY);
    pool.task(this::note).at(Instant.EPOCH.plusSeconds(600)).repeat(HOURLY_CALENDAR);
    pool.task(this::note)
        .delay(Duration.ZERO)
        .repeat(Schedule.dailyAt(LocalTime.of(0, 20), ZoneOffset.UTC));

    time.runFor(Duration.ofMinutes(70));

    assertThat(minutes).containsExactly(0L, 5L, 10L, 20L, 60L, 65L, 70L);
  }

  @Test
  void eachRunHasItsRetriesAndTheDelayFollowsTheLast() {
    Retry retry = Retry.attempts(2).delay((_, _) -> Duration.ofMinutes(10));
    failingOn(pool, 1, 3).retry(retry).repeat(Schedule.withDelay(HOUR));

    time.runFor(Duration.ofMinutes(200));

    assertThat(minutes).containsExactly(60L, 70L, 130L, 140L, 200L);
  }

  @Test
  void runsDoNotOverlapARetry() {
    Retry retry = Retry.attempts(2).delay((_, _) -> Duration.ofMinutes(90));
    failingOn(pool, 1).retry(retry).repeat(HOURLY);

    time.runFor(Duration.ofMinutes(180));

    assertThat(minutes).containsExactly(60L, 150L, 150L, 180L);
  }

  @Test
  void runsDoNotOverlapABodyThatIgnoresItsTimeout() {
    ThreadPool handled = pool(builder().threads(2).timeSource(time).onFailure(_ -> {}));
    stubborn(handled, "run").runTimeout(SECOND).continueAfterFailure().repeat(HOURLY);
    time.advance(HOUR);
    awaitStarts(1);
    time.advance(HOUR);
    waitUntil(() -> handled.getQueue().size() == 1);
    assertThat(started).hasSize(1);

    letStubbornReturn();

    awaitStarts(2);
  }

  @Test
  void failureEndsItAndIsReportedOnce() {
    ScheduledFuture<?> job = failingOn(pool, 2).repeat(HOURLY);

    time.runFor(HOUR.multipliedBy(5));

    assertThat(minutes).hasSize(2);
    assertFailureOf(job).hasMessage("attempt 2");
    expectReported("attempt 2");
    assertThat(pool.stats().failed()).isOne();
  }

  @Test
  void taskOverridesTheSchedulersContinueAfterFailure() {
    List<Throwable> handled = new CopyOnWriteArrayList<>();
    ThreadPool scheduler = pool(onManualTime().continueAfterFailure().onFailure(handled::add));
    ScheduledFuture<?> goesOn = failing(scheduler, "goes on", 9).repeat(HOURLY);
    ScheduledFuture<?> ends =
        failing(scheduler, "ends", 9).continueAfterFailure(false).repeat(HOURLY);

    time.runFor(HOUR.multipliedBy(3));

    assertThat(goesOn.isDone()).isFalse();
    assertThat(ends.state()).isEqualTo(Future.State.FAILED);
    assertThat(handled).hasSize(4);
  }

  @ParameterizedTest
  @CsvSource({
    "false, , 5",
    "false, RUN_ONCE, 1",
    "false, SKIP, 1",
    "true, , 1",
    "true, CATCH_UP, 5",
    "true, SKIP, 1"
  })
  void missedRunsFollowThePolicyAndKeepThePhase(boolean calendar, MissedRuns policy, int runs) {
    TaskBuilder<?> task = pool.task(this::note);
    (policy == null ? task : task.missedRuns(policy)).repeat(calendar ? HOURLY_CALENDAR : HOURLY);

    time.advance(Duration.ofMinutes(330));
    time.runFor(Duration.ofMinutes(30));

    assertThat(minutes).hasSize(runs + 1).endsWith(330L, 360L);
  }

  @Test
  void schedulersMissedRunsApplies() {
    pool(onManualTime().missedRuns(MissedRuns.RUN_ONCE)).task(this::note).repeat(HOURLY);

    time.advance(Duration.ofMinutes(330));
    time.runFor(Duration.ZERO);

    assertThat(minutes).containsExactly(330L);
  }

  @Test
  void everyRunHasTheSubmittersContextAndGroup() {
    ThreadLocal<String> tenant = new ThreadLocal<>();
    ThreadPool carrying =
        pool(builder().timeSource(time).context(TaskContext.of(tenant)).groupBy(tenant::get));
    tenant.set("a");
    carrying.task(() -> started.add(tenant.get())).repeat(HOURLY);
    tenant.remove();

    time.runFor(HOUR.multipliedBy(3));
    carrying.pause();
    time.runFor(HOUR);

    assertThat(started).containsExactly("a", "a", "a");
    assertThat(carrying.diagnose()).endsWith("\"a\" (1)");
  }

  @Test
  void cancelStopsItAndInterruptsARun() {
    ScheduledFuture<?> pending =
        pool.task(this::note).name("nightly").repeat(Schedule.every(Duration.ofDays(1)));
    ScheduledFuture<?> running = hanging(pool, "run").repeat(HOURLY);
    time.advance(HOUR);
    awaitStarts(1);
    assertThat(pending.getDelay(TimeUnit.HOURS)).isEqualTo(23);
    assertThat(pending.toString()).isEqualTo("Timer \"nightly\"[pending]");

    pending.cancel(false);
    running.cancel(true);

    time.runFor(Duration.ofDays(2));
    assertThat(interrupts).hasValue(1);
    assertThat(started).hasSize(1);
    assertThat(minutes).isEmpty();
  }

  @Test
  void shutdownCancelsItWhetherItIsPendingOrDue() throws Exception {
    occupy(pool, 2);
    ScheduledFuture<?> due = pool.task(this::note).repeat(HOURLY);
    ScheduledFuture<?> pending = pool.task(this::note).repeat(Schedule.every(Duration.ofDays(1)));
    time.advance(HOUR);

    pool.shutdown();
    finish(pool);

    assertThat(List.of(due, pending)).allMatch(Future::isCancelled);
    assertThat(minutes).isEmpty();
    assertThatThrownBy(() -> pool.task(NOTHING).repeat(HOURLY))
        .isInstanceOf(RejectedExecutionException.class);
  }

  @Test
  void shutdownCancelsARunBehindAKeyAndLeavesTheKeyOpen() throws Exception {
    pool.task(blocker()).key("k").submit();
    ScheduledFuture<?> job = pool.task(this::note).key("k").haltKeyOnFailure().repeat(HOURLY);
    time.advance(HOUR);
    Task<String> behind = named(pool, "behind").key("k").submit();
    assertThat(pool.getQueue()).containsExactly((Runnable) job, behind);

    pool.shutdown();

    assertThat(job.isCancelled()).isTrue();
    release();
    assertThat(resultOf(behind)).isEqualTo("behind");
  }

  @Test
  void contextIsCapturedOnce() {
    AtomicInteger captures = new AtomicInteger();
    ThreadPool carrying =
        pool(
            builder()
                .timeSource(time)
                .context(() -> {
                  int capture = captures.incrementAndGet();
                  return () -> {
                    started.add("capture " + capture);
                    return () -> {};
                  };
                }));
    carrying.task(NOTHING).repeat(HOURLY);

    time.runFor(HOUR.multipliedBy(2));

    assertThat(started).containsExactly("capture 1", "capture 1");
  }

  @Test
  void futureThatHasEndedDoesNotKeepItsBody() {
    Runnable body = this::note;
    WeakReference<Object> reference = new WeakReference<>(body);
    ScheduledFuture<?> job = pool.task(body).repeat(HOURLY);
    assertThat(pool.remove((Runnable) job)).isTrue();

    job.cancel(false);
    body = null;

    waitUntilCollected(reference);
    assertThat(job.isCancelled()).isTrue();
  }

  // Calendars

  @Test
  void nullEndsTheSchedule() {
    ScheduledFuture<?> job =
        pool.task(this::note)
            .repeat(
                Schedule.of(ZoneOffset.UTC, last -> last.getHour() < 2 ? last.plusHours(1) : null));

    time.runFor(Duration.ofDays(1));

    assertThat(minutes).containsExactly(60L, 120L);
    assertThat(job.state()).isEqualTo(Future.State.SUCCESS);
  }

  @Test
  void functionThatThrowsOrStandsStillFailsTheSchedule() {
    ScheduledFuture<?> still =
        pool.task(NOTHING)
            .name("still")
            .repeat(Schedule.of(ZoneOffset.UTC, last -> last.withHour(1)));
    time.runFor(HOUR);
    assertFailureOf(still)
        .hasMessageContainingAll(
            "task \"still\"", "it gave 1970-01-01T01:00Z as the time after 1970-01-01T01:00Z");
    expectReported("could not give the next time");

    ScheduledFuture<?> throwing =
        pool.task(NOTHING)
            .repeat(Schedule.of(ZoneOffset.UTC, last -> last.withHour(last.getHour() + 12)));
    time.runFor(Duration.ofDays(1));

    assertFailureOf(throwing).hasRootCauseInstanceOf(DateTimeException.class);
    expectReported("could not give the next time");
  }

  @ParameterizedTest
  @CsvSource({"00:00", "02:30", "23:30"})
  void dailyRunsOnceForEachDateInEveryZone(LocalTime at) {
    ManualTime year = new ManualTime(Instant.parse("2026-12-29T00:00:00Z"));
    ThreadPool daily = pool(builder().threads(1).timeSource(year));
    Map<ZoneId, List<Instant>> runs = new HashMap<>();
    for (String id : ZoneId.getAvailableZoneIds()) {
      List<Instant> times = new ArrayList<>();
      runs.put(ZoneId.of(id), times);
      daily.task(() -> times.add(year.instant())).repeat(Schedule.dailyAt(at, ZoneId.of(id)));
    }

    year.runFor(Duration.ofDays(372));

    runs.forEach((zone, times) -> {
      List<Instant> expected =
          LocalDate.of(2027, 1, 1)
              .datesUntil(LocalDate.of(2028, 1, 1))
              .map(date -> firstInstantOf(date.atTime(at), zone))
              .toList();
      assertThat(Collections.indexOfSubList(times, expected)).as("%s", zone).isPositive();
    });
  }

  /** From the zone's rules alone: the offset before a gap or an overlap is the one that counts. */
  private static Instant firstInstantOf(LocalDateTime time, ZoneId zone) {
    ZoneOffsetTransition change = zone.getRules().getTransition(time);
    return time.toInstant(
        change == null ? zone.getRules().getOffset(time) : change.getOffsetBefore());
  }

  @Test
  void badValuesAreRefusedByName() {
    assertThatThrownBy(() -> Schedule.every(Duration.ZERO))
        .hasMessage("every: PT0S is not positive");
    assertThatThrownBy(() -> Schedule.dailyAt(LocalTime.NOON, null))
        .hasMessage("dailyAt: zone is null");
    assertThatThrownBy(pool.task(NOTHING).missedRuns(MissedRuns.SKIP)::submit)
        .hasMessage("missedRuns: the task does not repeat");
  }
}
