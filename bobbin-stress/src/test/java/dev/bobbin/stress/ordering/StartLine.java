package dev.bobbin.stress.ordering;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/**
 * Makes two actors collide. jcstress lines them up once for many samples, which is enough for a few
 * instructions each. Real methods differ in length, so one actor would soon be samples ahead.
 */
public final class StartLine {
  /** Delays then run from nothing to some microseconds, which covers the longest actor. */
  private static final int DELAY_SCALES = 11;

  private static final int SPINS_BEFORE_YIELDING = 10_000;

  private final AtomicInteger arrived = new AtomicInteger();

  /** Waits for the other actor, then dawdles. It orders nothing that the actors do afterwards. */
  public void cross() {
    arrived.incrementAndGet();
    spinUntil(() -> arrived.get() == 2);
    dawdle();
  }

  /** Lets a random time pass, with no fence. */
  public static void dawdle() {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    int meanSpins = 1 << random.nextInt(DELAY_SCALES);
    while (random.nextInt(meanSpins) != 0) {
      Thread.onSpinWait();
    }
  }

  /** Waits without parking, so it leaves the thread's permit and interrupt alone. */
  public static void spinUntil(BooleanSupplier condition) {
    for (long spins = 0; !condition.getAsBoolean(); spins++) {
      if (spins > SPINS_BEFORE_YIELDING) {
        Thread.yield();
      }
    }
  }
}
