package dev.bobbin.internal.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SlidingWindowTest {
  private static final long LENGTH = 1_000_000_000;

  private final SlidingWindow window = new SlidingWindow();

  @ParameterizedTest
  @ValueSource(ints = {1, 7, 1_000, 100_000})
  void backlogGetsNearlyTheWholeLimitAndNeverMore(int limit) {
    SplittableRandom random = new SplittableRandom(limit);
    window.setLength(LENGTH);
    long[] starts = new long[10 * limit + 1];
    long now = Long.MAX_VALUE - LENGTH;
    for (int start = 0; start < starts.length; start++) {
      now += random.nextLong(LENGTH / limit / 2);
      window.advanceTo(now);
      if (window.count() == limit) {
        now += window.nanosUntilLeft(1, now);
      }
      window.add(now);
      starts[start] = now;
    }

    assertThat(
            IntStream.range(limit, starts.length)
                .filter(i -> starts[i] - starts[i - limit] < LENGTH))
        .isEmpty();
    assertThat(now - starts[0]).isLessThan((long) (10.2 * LENGTH));
  }

  @Test
  void windowThatIsMadeLongerKeepsEveryStart() {
    long now = 0;
    window.setLength(LENGTH);
    for (int start = 0; start < 1_000; start++) {
      now += LENGTH / 1_001;
      window.add(now);
    }
    window.setLength(100 * LENGTH);
    for (int start = 0; start < 98; start++) {
      now += LENGTH;
      window.add(now);
    }

    assertThat(window.count()).isEqualTo(1_098);
  }
}
