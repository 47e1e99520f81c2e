package dev.bobbin.internal.futures;

import org.jspecify.annotations.Nullable;

/** A list, newest first, of parked threads and callbacks that wait for one future. */
final class Listener {
  /** So that a future with few listeners is not swept for each. */
  private static final int FEWEST_ADDS_BETWEEN_SWEEPS = 8;

  /** A {@link Thread} to unpark or a {@link Runnable} to call. Null once it has given up. */
  volatile @Nullable Object target;

  /** Racing sweeps can only put back a listener that has given up, so this needs no ordering. */
  @Nullable Listener older;

  /** Used only by the one thread that has taken the list to announce the outcome. */
  @Nullable Listener nextCallback;

  private int addsUntilSweep;

  Listener(Object target) {
    this.target = target;
  }

  /**
   * Puts this before a list. After as many adds as the list was long, it unlinks those that have
   * given up, which so costs a constant time each.
   */
  void linkTo(@Nullable Listener newest) {
    older = newest;
    addsUntilSweep = newest == null ? FEWEST_ADDS_BETWEEN_SWEEPS : newest.addsUntilSweep - 1;
    if (addsUntilSweep == 0) {
      addsUntilSweep = FEWEST_ADDS_BETWEEN_SWEEPS + sweep();
    }
  }

  /** Returns how many are left. */
  private int sweep() {
    int left = 0;
    for (Listener kept = this; kept != null; left++) {
      Listener next = kept.older;
      while (next != null && next.target == null) {
        next = next.older;
      }
      kept.older = next;
      kept = next;
    }
    return left;
  }
}
