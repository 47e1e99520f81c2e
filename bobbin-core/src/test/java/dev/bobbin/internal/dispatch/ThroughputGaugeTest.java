package dev.bobbin.internal.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ThroughputGaugeTest {
  private static final long SAMPLE_NANOS = 1_000_000;

  /** Adds workers until the rule keeps one out, or each core has one. Returns how many work. */
  private static int workersThatJoin(long taskNanos, int cores) {
    int busy = 1;
    while (busy < cores
        && !ThroughputGauge.isFast(SAMPLE_NANOS, busy * SAMPLE_NANOS / taskNanos, 0, busy, cores)) {
      busy++;
    }
    return busy;
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 16, 64})
  void tasksOfFiveMicrosecondsGetEveryCore(int cores) {
    assertThat(workersThatJoin(5_000, cores)).isEqualTo(cores);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 16, 64})
  void emptyTasksGetOneWorker(int cores) {
    assertThat(workersThatJoin(25, cores)).isOne();
  }

  @Test
  void workersJoinUntilTheHeadOfTheQueueIsTheLimit() {
    assertThat(workersThatJoin(1_000, 64)).isBetween(10, 20);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 16, 64})
  void blockedWorkersNeverKeepAnotherOut(int cores) {
    assertThat(ThroughputGauge.isFast(SAMPLE_NANOS, 0, 0, cores, cores)).isFalse();
  }

  @Test
  void busyWorkersWithNoCoreDoNotMakeTinyTasksSeemSlow() {
    assertThat(ThroughputGauge.isFast(SAMPLE_NANOS, SAMPLE_NANOS / 25, 0, 63, 2)).isTrue();
  }
}
