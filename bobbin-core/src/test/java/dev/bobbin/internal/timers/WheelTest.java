package dev.bobbin.internal.timers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.internal.dispatch.OwnQueueDispatcher;
import dev.bobbin.internal.futures.FutureScope;
import dev.bobbin.internal.futures.NestedRuns;
import dev.bobbin.internal.futures.TaskEnvironment;
import dev.bobbin.internal.support.Counts;
import dev.bobbin.internal.support.Reporter;
import dev.bobbin.internal.workers.Limits;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WheelTest {
  /** Only there because a timer must belong to something. It never starts a thread. */
  private static final Timers OWNER = owner();

  private final Wheel wheel = new Wheel();

  @Test
  void timerComesDueAtItsNanosecond() {
    Timer<?> timer = timerAt(70);
    wheel.add(timer);
    assertThat(advanceTo(69)).isEmpty();
    assertThat(advanceTo(70)).containsExactly(timer);
    assertThat(wheel.nextDeadline()).isEqualTo(Wheel.NEVER);
  }

  @Test
  void overdueTimerComesDueAtOnce() {
    wheel.add(timerAt(5_000));
    advanceTo(5_000);
    Timer<?> overdue = timerAt(3);
    wheel.add(timerAt(5_001));
    Timer<?> longer = timerAt(2);
    wheel.add(overdue);
    wheel.add(longer);
    assertThat(advanceTo(5_000)).containsExactly(longer, overdue);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 7, 13, 30, 62})
  void behavesAsASortedListDoes(int delayBits) {
    for (int seed = 0; seed < 30; seed++) {
      compareWithSortedList(new Random(seed), delayBits, "seed " + seed);
    }
  }

  private static void compareWithSortedList(Random random, int delayBits, String seed) {
    Wheel wheel = new Wheel();
    List<Timer<?>> sorted = new ArrayList<>();
    long now = 0;
    for (int step = 0; step < 2_000; step++) {
      long span = random.nextLong(1L << (1 + random.nextInt(delayBits)));
      int choice = random.nextInt(100);
      if (choice < 75) {
        boolean tie = choice < 15 && !sorted.isEmpty();
        Timer<?> timer =
            timerAt(
                tie
                    ? sorted.get(random.nextInt(sorted.size())).deadline()
                    : Timers.plus(now, span));
        wheel.add(timer);
        sorted.add(timer);
        sorted.sort(Comparator.comparingLong(Timer::deadline));
      } else if (choice < 98 && !sorted.isEmpty()) {
        Timer<?> timer = sorted.remove(random.nextInt(sorted.size()));
        assertThat(wheel.remove(timer)).as(seed).isTrue();
        assertThat(wheel.remove(timer)).as(seed).isFalse();
      } else {
        now = Timers.plus(now, span);
        compareDue(wheel, sorted, now, seed);
      }
      assertThat(wheel.size()).as(seed).isEqualTo(sorted.size());
    }
    compareDue(wheel, sorted, Wheel.NEVER - 1, seed);
  }

  private static void compareDue(Wheel wheel, List<Timer<?>> sorted, long now, String seed) {
    List<Timer<?>> due = new ArrayList<>();
    wheel.advanceTo(now, due);
    DeadlineOrder.sort(due);
    List<Timer<?>> expected =
        sorted.subList(0, (int) sorted.stream().filter(timer -> timer.deadline() <= now).count());
    assertThat(due).as(seed).isEqualTo(expected).noneMatch(wheel::remove);
    expected.clear();
    assertThat(wheel.nextDeadline())
        .as(seed)
        .isBetween(now + 1, sorted.isEmpty() ? Wheel.NEVER : sorted.get(0).deadline());
  }

  private List<Timer<?>> advanceTo(long now) {
    List<Timer<?>> due = new ArrayList<>();
    wheel.advanceTo(now, due);
    DeadlineOrder.sort(due);
    return due;
  }

  private static Timer<?> timerAt(long deadline) {
    return new Timer<>(OWNER, () -> 1, deadline);
  }

  private static Timers owner() {
    Reporter reporter = new Reporter("wheel");
    Limits limits = new Limits(1, 1, 0, 0, 1, false, true);
    OwnQueueDispatcher dispatcher = new OwnQueueDispatcher(limits, body -> null, null, reporter);
    return new Timers(
        "wheel",
        dispatcher,
        TimerOptions.DEFAULTS,
        null,
        new FutureScope(
            reporter,
            new Counts(() -> 0),
            TaskEnvironment.ofAgents(false),
            future -> false,
            new NestedRuns()));
  }
}
