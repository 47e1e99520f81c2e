package dev.bobbin.internal.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpinBudgetTest {
  private static final long WAKE_NANOS = 4_000;
  private static final int WAITS = 20_000;

  private final SpinBudget budget = new SpinBudget(WAKE_NANOS);

  /** Plays waits of these lengths. Returns their CPU time over that of always sleeping. */
  private double relativeCost(LongSupplier gaps) {
    long cost = 0;
    for (int wait = 0; wait < WAITS; wait++) {
      long gap = gaps.getAsLong();
      long spun = budget.allowsSpin() ? Math.min(gap, budget.longestSpinNanos()) : 0;
      if (spun > 0) {
        budget.spun(spun, spun == gap);
      }
      if (spun < gap) {
        budget.parked(gap - spun);
        cost += WAKE_NANOS;
      }
      cost += spun;
    }
    return (double) cost / WAITS / WAKE_NANOS;
  }

  @Test
  void shortGapsAreSpunThrough() {
    assertThat(relativeCost(() -> 400)).isLessThan(0.11);
  }

  @ParameterizedTest
  @ValueSource(longs = {5_000, 10_000, 19_000, 1_000_000})
  void regularGapsThatOutlastAWakeCostNoMoreThanSleeping(long gap) {
    assertThat(relativeCost(() -> gap)).isLessThan(1.02);
  }

  @ParameterizedTest
  @ValueSource(longs = {5_000, 10_000, 50_000, 200_000})
  void randomGapsCostNoMoreThanSleeping(long meanGap) {
    SplittableRandom random = new SplittableRandom(1);

    assertThat(relativeCost(() -> 1 + (long) (random.nextExponential() * meanGap)))
        .isLessThan(1.05);
  }

  @Test
  void oneShortGapBuysOneShortSpin() {
    budget.parked(100);
    assertThat(budget.longestSpinNanos()).isEqualTo(WAKE_NANOS);

    budget.spun(WAKE_NANOS, false);

    assertThat(budget.allowsSpin()).isFalse();
  }

  @Test
  void spinningResumesWhenGapsGetShortAgain() {
    relativeCost(() -> 10_000);

    assertThat(relativeCost(() -> 400)).isLessThan(0.12);
  }
}
