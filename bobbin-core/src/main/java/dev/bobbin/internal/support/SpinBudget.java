package dev.bobbin.internal.support;

/**
 * Decides whether to spin, from what spinning has saved and cost. A spin that ends a wait saves a
 * sleep and a wake-up, less its own length, and one that fails loses its whole length. Spinning
 * goes on while the balance is positive. After that it is tried ever more rarely.
 *
 * <p>Threads may race on it. A wrong answer costs one spin or one sleep.
 */
final class SpinBudget {
  /** Twice a parked round trip ({@code round-trip}). After a longer wait, nothing is tried. */
  private static final long SHORT_WAIT_NANOS = 20_000;

  /** The balance stops at what this many spins can save. */
  private static final int MOST_SAVINGS = 32;

  /**
   * One spin may risk this part of the balance, to outlast a hiccup ({@code way-execute-small}).
   */
  private static final int SPINS_PER_BALANCE = 8;

  /** Keeps the tries to about a hundredth of {@code steady-regular-100k}. */
  private static final int MOST_WAITS_BETWEEN_TRIES = 128;

  private final long worthNanos;
  private volatile long balanceNanos;
  private int waitsBetweenTries;
  private int waitsSinceTry;

  /** Takes what a spin saves if it ends the wait. */
  SpinBudget(long worthNanos) {
    this.worthNanos = worthNanos;
  }

  boolean allowsSpin() {
    return balanceNanos > 0;
  }

  /** A spin is longer than what it could save only after many that have paid. */
  long longestSpinNanos() {
    return Math.max(worthNanos, balanceNanos / SPINS_PER_BALANCE);
  }

  void spun(long nanos, boolean endedTheWait) {
    long most = MOST_SAVINGS * worthNanos;
    long before = balanceNanos;
    long change = (endedTheWait ? worthNanos : 0) - Math.min(nanos, longestSpinNanos());
    long after = Math.min(before + change, most);
    if (after == before) {
      return;
    }
    balanceNanos = after;
    if (after == most) {
      waitsBetweenTries = 0;
    } else if (after <= 0) {
      waitsBetweenTries = Math.min(2 * waitsBetweenTries + 1, MOST_WAITS_BETWEEN_TRIES);
    }
  }

  void parked(long nanos) {
    if (nanos < SHORT_WAIT_NANOS && !allowsSpin() && ++waitsSinceTry > waitsBetweenTries) {
      waitsSinceTry = 0;
      balanceNanos = 1;
    }
  }
}
