package dev.bobbin.internal.futures;

import org.jspecify.annotations.Nullable;

/** A list, newest first, of parked threads and callbacks that wait for one future. */
final class Listener {
  /** So that a future with few listeners is not swept for each. */
  private static final int FEWEST_ADDS_BETWEEN_SWEEPS = 8;

  /** A {@link Thread} to unpark or a {@link Runnable} to call. Null if its wait was abandoned. */
  volatile @Nullable Object target;

  /** Not volatile: at worst, racing sweeps relink an abandoned listener, which is harmless. */
  @Nullable Listener older;

  /** Used only by the one thread that has taken the list to announce the outcome. */
  @Nullable Listener nextCallback;

  private int addsUntilSweep;

  Listener(Object target) {
    this.target = target;
  }

  /**
   * Makes this the head of a list. Abandoned listeners are swept out once per list length of adds,
   * so an add takes amortised constant time.
   */
  void linkTo(@Nullable Listener newest) {
    older = newest;
    addsUntilSweep = newest == null ? FEWEST_ADDS_BETWEEN_SWEEPS : newest.addsUntilSweep - 1;
    if (addsUntilSweep == 0) {
      addsUntilSweep = FEWEST_ADDS_BETWEEN_SWEEPS + sweep();
    }
  }

  /** Unlinks the abandoned listeners, and returns how many listeners remain. */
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
