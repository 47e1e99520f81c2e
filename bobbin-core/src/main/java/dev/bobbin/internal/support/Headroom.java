package dev.bobbin.internal.support;

/**
 * Throws {@link StackOverflowError} before a sequence of steps, and so never in the middle of it. A
 * {@code finally} block is no help there, as its calls need stack too.
 *
 * <p>The worst case is a probe that is compiled, at 16 bytes a level, before steps that are still
 * interpreted, at about 100 a call. {@code FullStackTest} meets it under {@code
 * -XX:-TieredCompilation}.
 */
public final class Headroom {
  private static final int LEVELS_TO_LINK = 32;
  private static final int LEVELS_TO_WAKE = 96;
  private static final int LEVELS_TO_START = 256;

  private Headroom() {}

  /** Enough for a few plain calls. */
  public static void toLink() {
    descend(LEVELS_TO_LINK);
  }

  /** Enough to wake a thread, wait for a lock, or remove a task and cancel it. */
  public static void toWake() {
    descend(LEVELS_TO_WAKE);
  }

  /** Enough to start a thread or hand timers over, and to clear up if that fails. */
  public static void toStart() {
    descend(LEVELS_TO_START);
  }

  private static void descend(int levels) {
    if (levels > 0) {
      descend(levels - 1);
    }
  }
}
