package dev.bobbin.stress.soak;

import java.util.List;
import java.util.SplittableRandom;

/** One thread's random choices. */
final class Dice {
  private final SplittableRandom random;

  Dice(long seed) {
    random = new SplittableRandom(seed);
  }

  /** Returns dice for another thread. */
  Dice split() {
    return new Dice(random.nextLong());
  }

  boolean oneIn(int chances) {
    return random.nextInt(chances) == 0;
  }

  int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  /** Returns 1 to {@code most}, with every order of magnitude about as likely. */
  int scaleUpTo(int most) {
    return (int) Math.pow(most + 1, random.nextDouble());
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Stays busy for a while. A sleep would end too coarsely to land inside a race. */
  void dawdle(int mostNanos) {
    long end = System.nanoTime() + random.nextInt(mostNanos);
    while (end - System.nanoTime() > 0) {
      Thread.onSpinWait();
    }
  }
}
