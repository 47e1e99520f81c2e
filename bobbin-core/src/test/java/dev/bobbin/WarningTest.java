package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.util.logging.LogRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Warnings come when they should, seldom, and cost an idle pool nothing. */
class WarningTest extends TaskOptionsFixture {
  private static final Duration BRIEF = Duration.ofMillis(20);

  @ParameterizedTest
  @EnumSource(names = {"USER_QUEUE", "OWN_QUEUE"})
  void longTaskIsLoggedWithItsStack(Kind kind) {
    ThreadPool pool = (ThreadPool) pool(kind, 1, 1, 1);
    pool.warnOfLongTasks(BRIEF);
    pool.submit(blocker());

    waitUntil(() -> !logged.isEmpty());

    assertThat(logged.get(0).getMessage())
        .contains(
            "Pool \""
                + pool.name()
                + "\" has been running \"dev.bobbin.PoolFixture (lambda)\" for PT")
        .contains(threads.get(0).getName(), "\n\tat ");
  }

  @Test
  void manyLongTasksAreOneLineAMinuteThatCountsTheRest() {
    ThreadPool pool = pool(onManualTime().threads(5));
    pool.warnOfLongTasks(SECOND);
    occupy(pool, 5);
    moveTimeUntilLogged(1);

    time.advance(Duration.ofMinutes(1));
    moveTimeUntilLogged(2);

    assertThat(logged).hasSize(2);
    assertThat(logged.get(1).getMessage()).endsWith("(4 more like this since the last)");
  }

  @Test
  void taskThatEndedInTimeIsNotLogged() throws Exception {
    ThreadPool pool = pool(onManualTime().threads(1));
    pool.warnOfLongTasks(SECOND);
    resultOf(named(pool, "quick").submit());
    pool.awaitIdle(HOUR);
    time.advance(HOUR);

    occupy(pool, 1);
    moveTimeUntilLogged(1);

    assertThat(logged.get(0).getMessage()).contains("PoolFixture (lambda)");
  }

  @Test
  void queueThatStaysNearlyFullIsLoggedWithTheDiagnosis() {
    ThreadPool pool = busy(onManualTime().threads(1).queueCapacity(10));
    pool.warnOfFullQueue(SECOND);
    for (int i = 0; i < 8; i++) {
      pool.execute(NOTHING);
    }
    time.advance(HOUR);
    pool.execute(NOTHING);

    moveTimeUntilLogged(1);

    assertThat(logged)
        .map(LogRecord::getMessage)
        .singleElement()
        .asString()
        .matches(
            "Pool \"test\" has had a nearly full queue \\(9/10\\) for PT.*: the only thread is .*; 9 tasks wait");
  }

  @Test
  void idlePoolIsNotLookedAt() throws Exception {
    ThreadPool pool = pool(ThreadPool.builder("napping").threads(0, 1));
    pool.warnOfLongTasks(Duration.ofMillis(200));
    pool.warnOfFullQueue(Duration.ofMillis(200));
    resultOf(pool.submit(NOTHING));

    // They would stay for as long as there were looks to come.
    waitUntil(() ->
        Thread.getAllStackTraces().keySet().stream()
            .noneMatch(thread -> thread.getName().startsWith("napping-alarm")));

    assertThat(pool.isShutdown()).isFalse();
  }

  @Test
  void badLimitIsRefusedByName() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> pool(builder()).warnOfLongTasks(Duration.ZERO))
        .withMessage("limit: PT0S is not positive");
  }

  private void moveTimeUntilLogged(int lines) {
    waitUntil(() -> {
      time.advance(Duration.ofMillis(100));
      return logged.size() >= lines;
    });
  }

  @Test
  void taskThatIsStuckAlreadyIsLoggedByNameThoughItWasCancelled() {
    ThreadPool pool = pool(builder().threads(1));
    Task<?> stuck = stubborn(pool, "stuck").submit();
    awaitStarts(1);
    stuck.cancel(true);

    pool.warnOfLongTasks(BRIEF);

    waitUntil(() -> !logged.isEmpty());
    assertThat(logged.get(0).getMessage()).contains("TaskOptionsFixture (lambda)");
  }
}
