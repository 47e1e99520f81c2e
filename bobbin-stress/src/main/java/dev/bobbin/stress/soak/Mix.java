package dev.bobbin.stress.soak;

import dev.bobbin.Scheduler;
import dev.bobbin.stress.soak.Probe.Act;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * The traffic of one round.
 *
 * @param oddOneIn how rare the tasks are that do anything, or are timers
 * @param futureOneIn how rare the tasks with a future are
 */
record Mix(int submitters, int meddlers, int longestBurst, int oddOneIn, int futureOneIn) {
  static final int MOST_SUBMITTERS = 8;
  static final int MOST_MEDDLERS = 2;

  /** The delay of a timer that its submitter will cancel. */
  static final long TIMEOUT_NANOS = TimeUnit.DAYS.toNanos(1);

  /** In a pool that steals, most tasks then come from its own workers. */
  private static final int FAMILY_ONE_IN = 32;

  /** More than a chunk of a queue, and than a batch of its credit. */
  private static final int LARGEST_FAMILY = 1_000;

  /** The longest burst and the largest family under a rate limit, where a flood takes seconds. */
  private static final int LONGEST_LIMITED = 50;

  private static final int LONGEST_DELAY_NANOS = 2_000_000;
  private static final int LONGEST_PERIOD_NANOS = 200_000;
  private static final List<Act> ODD_ACTS =
      List.of(Act.THROW, Act.NAP, Act.AWAIT_CANCEL, Act.INTERRUPT_ITSELF, Act.SUBMIT_CHILD);
  private static final List<Act> LONE_ACTS =
      ODD_ACTS.stream().filter(act -> act != Act.SUBMIT_CHILD).toList();

  /** Floods bring the numbers. Short bursts bring the workers in and out of sleep. */
  static Mix draw(Recipe recipe, Dice dice) {
    int submitters = dice.scaleUpTo(MOST_SUBMITTERS);
    int meddlers = dice.between(0, MOST_MEDDLERS);
    if (recipe.overload().rate() != null) {
      return new Mix(submitters, meddlers, dice.scaleUpTo(LONGEST_LIMITED), dice.between(2, 20), 2);
    }
    return dice.oneIn(2)
        ? new Mix(submitters, meddlers, 8_000, 4_000, dice.pick(List.of(2, 50, 1_000)))
        : new Mix(submitters, meddlers, dice.scaleUpTo(300), dice.between(2, 20), 2);
  }

  Probe drawTask(Wave wave, Dice dice) {
    if (wave.subject.recipe.extras().controls() && dice.oneIn(futureOneIn)) {
      return new ControlledProbe(
          wave, dice.oneIn(oddOneIn) ? dice.pick(LONE_ACTS) : Act.NOTHING, dice);
    }
    if (wave.subject.recipe.extras().steals() && dice.oneIn(FAMILY_ONE_IN)) {
      int largest = wave.overload.rate() == null ? LARGEST_FAMILY : LONGEST_LIMITED;
      return drawFamily(wave, dice.scaleUpTo(largest), dice);
    }
    if (!dice.oneIn(oddOneIn)) {
      return withoutDelay(wave, Act.NOTHING, dice);
    }
    if (wave.pool instanceof Scheduler && !dice.oneIn(3)) {
      return drawTimer(wave, dice);
    }
    return drawOddTask(wave, dice);
  }

  /** Returns a tree of about this many tasks, of any shape from a chain to a fan. */
  private Probe drawFamily(Wave wave, int size, Dice dice) {
    if (size == 1) {
      return dice.oneIn(oddOneIn) ? drawOddTask(wave, dice) : withoutDelay(wave, Act.NOTHING, dice);
    }
    int children = dice.scaleUpTo(size - 1);
    return withoutDelay(wave, Act.SUBMIT_CHILD, dice)
        .withChildren(
            Stream.generate(() -> drawFamily(wave, (size - 1) / children, dice))
                .limit(children)
                .toList());
  }

  private Probe drawOddTask(Wave wave, Dice dice) {
    Act act = dice.pick(ODD_ACTS);
    Probe task = withoutDelay(wave, act, dice);
    return act == Act.SUBMIT_CHILD ? task.withChildren(List.of(drawOddTask(wave, dice))) : task;
  }

  private Probe withoutDelay(Wave wave, Act act, Dice dice) {
    // A pool that ends logs each failed future that the audit has not yet read.
    boolean wouldBeLogged = act == Act.THROW && wave.last;
    return dice.oneIn(futureOneIn) && !wouldBeLogged
        ? new SubmittedProbe(wave, act).inGroup(wave.drawCallersTenant(dice))
        : new ExecutedProbe(wave, act).inGroup(wave.drawTenant(dice));
  }

  private static Probe drawTimer(Wave wave, Dice dice) {
    return switch (dice.between(1, 4)) {
      case 1 -> new PeriodicProbe(wave, dice.scaleUpTo(LONGEST_PERIOD_NANOS), dice.oneIn(2));
      case 2 -> new TimerProbe(wave, Act.NOTHING, TIMEOUT_NANOS);
      default -> new TimerProbe(wave, Act.NOTHING, dice.scaleUpTo(LONGEST_DELAY_NANOS));
    };
  }
}
