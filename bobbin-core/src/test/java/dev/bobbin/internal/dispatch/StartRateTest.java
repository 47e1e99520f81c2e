package dev.bobbin.internal.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StartRateTest {
  private static final long MILLI = 1_000_000;
  private static final long LIMIT = 200 * MILLI;

  private final StartRate rate = new StartRate(LIMIT);

  /** Plays random arrivals at a first-in, first-out pool for a minute. */
  @ParameterizedTest
  @CsvSource({
    "2, 8, 20, false",
    "10, 8, 20, false",
    "2, 8, 20, true",
    "10, 8, 20, true",
    "5, 1, 10, true",
    "5, 64, 100, true",
    "3, 4, 1, false"
  })
  void nineTenthsOfTheCapacityGoToTasksThatStartWithinTwiceTheLimit(
      int overload, int threads, long runMillis, boolean longTailed) {
    SplittableRandom random = new SplittableRandom(1);
    PriorityQueue<Long> freeAt = new PriorityQueue<>(Collections.nCopies(threads, 0L));
    Deque<Long> waitingUntil = new ArrayDeque<>();
    long end = 60_000 * MILLI;
    long accepted = 0;
    long lulls = 0;
    double usefulNanos = 0;
    for (long now = 1;
        now < end;
        now += (long) (random.nextExponential() * runMillis * MILLI / threads / overload)) {
      while (!waitingUntil.isEmpty() && waitingUntil.peek() <= now) {
        waitingUntil.remove();
      }
      if (freeAt.element() < now) {
        lulls++;
      } else {
        rate.sample(now, accepted - waitingUntil.size(), lulls, threads);
        if (rate.expectedWait(waitingUntil.size()) > LIMIT) {
          continue;
        }
      }
      // Log-normal, with the same mean.
      long run =
          (long) (runMillis * MILLI * (longTailed ? Math.exp(random.nextGaussian() - 0.5) : 1));
      long start = Math.max(now, freeAt.remove());
      freeAt.add(start + run);
      waitingUntil.add(start);
      accepted++;
      usefulNanos += start - now <= 2 * LIMIT ? run : 0;
    }

    assertThat(usefulNanos / end / threads).isGreaterThan(0.9);
  }

  @Test
  void burstIsNotJudgedWhileThreadsMayStillBeWaking() {
    rate.sample(0, 0, 0, 2);
    rate.sample(10 * MILLI, 0, 0, 2);

    assertThat(rate.expectedWait(100_000)).isZero();
  }

  @Test
  void stallRefusesEvenTheFirstInLine() {
    rate.sample(0, 0, 0, 64);
    rate.sample(LIMIT, 100_000, 0, 64);
    rate.sample(2 * LIMIT + 1, 100_000, 0, 64);

    assertThat(rate.expectedWait(0)).isGreaterThan(LIMIT);
  }

  @Test
  void slowPastIsForgottenOnceAThreadIsShortOfWork() {
    rate.sample(0, 0, 0, 2);
    rate.sample(10 * LIMIT, 1, 0, 2);
    assertThat(rate.expectedWait(10)).isGreaterThan(LIMIT);

    rate.sample(10 * LIMIT + 1, 2, 1, 2);

    assertThat(rate.expectedWait(10_000)).isZero();
  }

  @Test
  void estimateFallsAsTasksGetFaster() {
    rate.sample(0, 0, 0, 2);
    rate.sample(1_000 * LIMIT, 1, 0, 2);

    rate.sample(1_000 * LIMIT + 10 * MILLI, 1_000, 0, 2);

    assertThat(rate.expectedWait(100)).isLessThan(LIMIT);
  }
}
