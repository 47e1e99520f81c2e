package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RetryDelayTest extends TaskOptionsFixture {
  private final ThreadPool pool = pool(onManualTime().threads(1));

  private void expectNextAttemptAfterExactly(Duration delay) throws Exception {
    flush(pool);
    int before = started.size();
    time.advance(delay.minusNanos(1));
    flush(pool);
    assertThat(started).hasSize(before);
    time.advance(INSTANT);
    awaitStarts(before + 1);
  }

  @Test
  void functionGetsEachAttemptAndItsValueIsUsedExactly() throws Exception {
    List<String> asked = new CopyOnWriteArrayList<>();
    Retry retry =
        Retry.attempts(3)
            .delay((attempt, failure) -> {
              asked.add(attempt + ": " + failure.getMessage());
              return HOUR.multipliedBy(attempt);
            });
    Task<String> task = failing(pool, "task", 3).retry(retry).submit();

    expectNextAttemptAfterExactly(HOUR);
    expectNextAttemptAfterExactly(HOUR.multipliedBy(2));

    assertFailureOf(task).hasMessage("attempt 3");
    assertThat(asked).containsExactly("1: attempt 1", "2: attempt 2");
  }

  @Test
  void backOffWithNoJitterIsExact() throws Exception {
    Task<String> task =
        failing(pool, "task", 2).retry(Retry.attempts(3).jitter(0).backOff(SECOND, HOUR)).submit();

    expectNextAttemptAfterExactly(SECOND);
    expectNextAttemptAfterExactly(SECOND.multipliedBy(2));

    assertThat(resultOf(task)).isEqualTo("task");
  }

  @Test
  void timeThatHasPassedMeansAtOnce() throws Exception {
    Retry retry = Retry.attempts(2).delay((_, _) -> HOUR.negated());

    assertThat(resultOf(failing(pool, "task", 1).retry(retry).submit())).isEqualTo("task");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void brokenFunctionIsSuppressedInTheTasksOwnFailure(boolean givesNull) {
    Retry retry = Retry.attempts(3).delay((_, _) -> givesNull ? null : Duration.parse("soon"));

    Throwable failure =
        assertFailureOf(failing(pool, "task", 1).retry(retry).submit())
            .hasMessage("attempt 1")
            .actual();

    assertThat(failure.getSuppressed())
        .singleElement()
        .asString()
        .contains(givesNull ? "Retry.delay gave null" : "DateTimeParseException");
  }

  @Test
  void functionIsAskedAboutARunTimeout() {
    Retry retry =
        Retry.attempts(2)
            .delay((_, failure) -> failure instanceof TimeoutException ? Duration.ZERO : null);
    hanging(pool, "slow").runTimeout(SECOND).retry(retry).submit();
    awaitStarts(1);

    time.advance(SECOND);

    awaitStarts(2);
  }

  @ParameterizedTest
  @ValueSource(doubles = {-0.1, 1.1, Double.NaN})
  void jitterOutsideItsRangeIsRefused(double fraction) {
    assertThatThrownBy(() -> Retry.attempts(2).jitter(fraction))
        .hasMessage("jitter: " + fraction + " is not between 0 and 1");
  }
}
