package dev.bobbin;

import static dev.bobbin.Priority.HIGH;
import static dev.bobbin.Priority.LOW;
import static dev.bobbin.Priority.NORMAL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Higher priorities start first and none is starved, on a pool and on a scheduler. */
@ParameterizedClass
@ValueSource(booleans = {false, true})
class PriorityTest extends TaskOptionsFixture {
  private static final int MOST_PASSES = 64;

  @Parameter boolean onScheduler;

  @Override
  ThreadPoolBuilder builder() {
    return (onScheduler ? onManualTime() : super.builder()).threads(1);
  }

  @Test
  void higherStartsFirstAndEqualsInTheOrderTheyCame() throws Exception {
    ThreadPool pool = busy(builder());
    named(pool, "low 1").priority(LOW).submit();
    pool.execute(() -> started.add("normal 1"));
    named(pool, "high 1").priority(HIGH).submit();
    named(pool, "normal 2").priority(NORMAL).submit();
    named(pool, "low 2").priority(LOW).submit();
    named(pool, "high 2").priority(HIGH).submit();
    named(pool, "normal 3").submit();

    finish(pool);

    assertThat(started)
        .containsExactly("high 1", "high 2", "normal 1", "normal 2", "normal 3", "low 1", "low 2");
  }

  @Test
  void noPriorityIsPassedOverMoreThanSixtyFourTimesInARow() throws Exception {
    ThreadPool pool = busy(builder());
    for (int i = 0; i < 500; i++) {
      named(pool, "high").priority(HIGH).submit();
    }
    for (int i = 0; i < 3; i++) {
      named(pool, "normal").submit();
      named(pool, "low").priority(LOW).submit();
    }

    finish(pool);

    for (String lower : List.of("normal", "low")) {
      List<String> rest = List.copyOf(started);
      for (int i = 0; i < 3; i++) {
        int next = rest.indexOf(lower);
        assertThat(Collections.frequency(rest.subList(0, next), "high"))
            .isLessThanOrEqualTo(MOST_PASSES);
        rest = rest.subList(next + 1, rest.size());
      }
    }
  }

  @Test
  void keyOrderOutranksPriority() throws Exception {
    ThreadPool pool = busy(builder());
    named(pool, "low, first of its key").key("key").priority(LOW).submit();
    named(pool, "high, second of its key").key("key").priority(HIGH).submit();
    named(pool, "low").priority(LOW).submit();

    finish(pool);

    assertThat(started).containsExactly("low, first of its key", "high, second of its key", "low");
  }

  @Test
  void retryKeepsItsPriority() throws Exception {
    ThreadPool pool = busy(builder());
    named(pool, "normal").submit();
    failing(pool, "high", 2).priority(HIGH).retry(atOnce(3)).submit();

    finish(pool);

    assertThat(started).containsExactly("high", "high", "high", "normal");
  }

  @ParameterizedTest
  @EnumSource
  void everyPriorityStartsAndWakesThreads(Priority priority) throws Exception {
    ThreadPool pool = pool(builder().threads(0, 4));
    resultOf(pool.task(NOTHING).priority(priority).submit());

    for (int i = 0; i < 4; i++) {
      pool.task(blocker()).priority(priority).submit();
    }

    waitUntil(() -> blocked.get() == 4);
  }

  @Test
  void queueShowsAndShutdownNowReturnsTasksInTheOrderTheyWouldStart() {
    ThreadPool pool = busy(builder());
    Task<?> low = pool.task(NOTHING).priority(LOW).submit();
    Task<?> normal = pool.task(NOTHING).submit();
    Task<?> high = pool.task(NOTHING).priority(HIGH).submit();

    assertThat(new ArrayList<>(pool.getQueue())).containsExactly(high, normal, low);
    assertThat(pool.getQueue().peek()).isSameAs(high);
    assertThat(pool.shutdownNow()).containsExactly(high, normal, low);
  }

  @Test
  void nullPriorityIsRefusedByName() {
    assertThatNullPointerException()
        .isThrownBy(() -> pool(builder()).task(NOTHING).priority(null))
        .withMessage("priority is null");
  }

  @Test
  void lowTaskThatHasJustArrivedHasEarnedNoTurn() throws Exception {
    ThreadPool pool = busy(builder().threads(1));
    named(pool, "first").priority(Priority.HIGH).submit();
    for (int normal = 60; normal < 70; normal++) {
      for (int i = 0; i < normal; i++) {
        pool.execute(NOTHING);
      }
      pool.execute(() -> {
        named(pool, "low").priority(Priority.LOW).submit();
        named(pool, "high").priority(Priority.HIGH).submit();
      });
      release();
      assertThat(pool.awaitIdle(HOUR)).isTrue();

      assertThat(started).endsWith("high", "low");
    }
  }
}
