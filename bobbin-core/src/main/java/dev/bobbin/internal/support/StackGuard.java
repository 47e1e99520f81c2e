package dev.bobbin.internal.support;

/**
 * Throws {@link StackOverflowError} before a sequence of steps that must not stop half way. A
 * {@code finally} block is no help there, as its calls need stack too.
 *
 * <p>The worst case is a check that is compiled, at 80 bytes a level, before steps that are still
 * interpreted, at about 100 a call. {@code FullStackTest} meets it.
 */
public final class StackGuard {
  private static final int LEVELS_FOR_A_FEW_CALLS = 8;
  private static final int LEVELS_FOR_A_WAKE = 22;
  private static final int LEVELS_FOR_ANY_STEP = 54;

  private StackGuard() {}

  /** Enough to take a key, or to unpark a sleeper. */
  public static void checkForAFewCalls() {
    check(LEVELS_FOR_A_FEW_CALLS);
  }

  /** Enough to queue a task and wake a worker. More would show in {@code sparse-cpu}. */
  public static void checkForAWake() {
    check(LEVELS_FOR_A_WAKE);
  }

  /** Enough to start a thread, wait for a lock, or remove a task and end its future. */
  public static void check() {
    check(LEVELS_FOR_ANY_STEP);
  }

  private static void check(int levels) {
    descend(levels, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
  }

  /**
   * Arguments that do not fit in registers take stack, at a third of what more calls would cost.
   */
  @SuppressWarnings("UnusedVariable")
  private static void descend(
      int levels,
      int ballast1,
      int ballast2,
      int ballast3,
      int ballast4,
      int ballast5,
      int ballast6,
      int ballast7,
      int ballast8,
      int ballast9,
      int ballast10,
      int ballast11,
      int ballast12,
      int ballast13,
      int ballast14,
      int ballast15,
      int ballast16,
      int ballast17,
      int ballast18,
      int ballast19,
      int ballast20,
      int ballast21,
      int ballast22,
      int ballast23) {
    if (levels > 0) {
      descend(levels - 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    }
  }
}
