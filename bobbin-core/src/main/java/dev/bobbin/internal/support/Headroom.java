package dev.bobbin.internal.support;

/**
 * Throws {@link StackOverflowError} before a sequence of steps, and so never in the middle of it. A
 * {@code finally} block is no help there, as its calls need stack too.
 *
 * <p>The worst case is a probe that is compiled, at 80 bytes a level, before steps that are still
 * interpreted, at about 100 a call. {@code FullStackTest} meets it under {@code
 * -XX:-TieredCompilation}.
 */
public final class Headroom {
  private static final int LEVELS_TO_LINK = 8;
  private static final int LEVELS_TO_WAKE = 22;
  private static final int LEVELS_TO_START = 54;

  private Headroom() {}

  /** Enough for a few plain calls. */
  public static void toLink() {
    prove(LEVELS_TO_LINK);
  }

  /** Enough to wake a thread, wait for a lock, or remove a plain task and cancel it. */
  public static void toWake() {
    prove(LEVELS_TO_WAKE);
  }

  /** Enough to start a thread, hand timers over or evict any task, and to clear up after. */
  public static void toStart() {
    prove(LEVELS_TO_START);
  }

  private static void prove(int levels) {
    descend(levels, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
  }

  /**
   * Arguments that do not fit in registers take stack, at a third of what more calls would cost
   * ({@code way-discard-oldest}).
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
