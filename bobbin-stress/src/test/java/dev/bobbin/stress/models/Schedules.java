package dev.bobbin.stress.models;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * The schedules to try, each as a series of choices: first all that have few preemptions, depth
 * first, and then a fixed sample of those that have more.
 *
 * <p>A preemption stops a thread that could have gone on. Choosing who follows a thread that blocks
 * or ends is free.
 */
final class Schedules {
  /** How many more preemptions than the bound a sampled schedule has, roughly. */
  private static final int EXTRA_PREEMPTIONS = 2;

  private record Choice(int taken, int options) {}

  private final int bound;
  private final int samples;
  private final List<Choice> path = new ArrayList<>();

  private int enumerated;
  private int sampled;
  private int mostSteps = 1;
  private boolean diverged;

  // The run in progress.
  private SplittableRandom random;
  private int position;
  private int preemptions;
  private int steps;

  Schedules(int bound, int samples) {
    this.bound = bound;
    this.samples = samples;
  }

  /** Moves to the next schedule. Returns false if there is none. */
  boolean advance() {
    if (sampled == 0) {
      if (diverged || position < path.size()) {
        throw new IllegalStateException("The model ran differently under the same choices");
      }
      mostSteps = Math.max(mostSteps, steps);
      if (enumerated == 0 || backtrack()) {
        enumerated++;
        return true;
      }
    }
    if (sampled == samples) {
      return false;
    }
    sampled++;
    return true;
  }

  /** Goes back to the start of the present schedule. */
  void rewind() {
    random = new SplittableRandom(sampled);
    position = 0;
    preemptions = 0;
    steps = 0;
  }

  /** Returns which of {@code rivals} threads preempts the running one, or -1 if none does. */
  int preemptor(int rivals) {
    steps++;
    if (sampled > 0) {
      return random.nextInt(mostSteps) < bound + EXTRA_PREEMPTIONS ? choose(rivals) : -1;
    }
    int rival = preemptions < bound ? choose(1 + rivals) - 1 : -1;
    preemptions += rival < 0 ? 0 : 1;
    return rival;
  }

  /** Returns a number below {@code options}. */
  int choose(int options) {
    if (sampled > 0) {
      return random.nextInt(options);
    }
    if (position == path.size()) {
      path.add(new Choice(0, options));
    }
    Choice choice = path.get(position++);
    diverged |= choice.options() != options;
    return choice.taken() % options;
  }

  private boolean backtrack() {
    while (!path.isEmpty()) {
      Choice last = path.removeLast();
      if (last.taken() + 1 < last.options()) {
        path.add(new Choice(last.taken() + 1, last.options()));
        return true;
      }
    }
    return false;
  }

  @Override
  public String toString() {
    return "all %d schedules within a preemption bound of %d, and %d random ones; up to %d steps"
        .formatted(enumerated, bound, sampled, mostSteps);
  }
}
