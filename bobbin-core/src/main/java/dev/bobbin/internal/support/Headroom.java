package dev.bobbin.internal.support;

/**
 * Throws {@link StackOverflowError} before a sequence of steps, and so never in the middle of it. A
 * {@code finally} block is no help there, as its calls need stack too.
 *
 * <p>A level of the probe takes at least 16 bytes, and an interpreted call about 100. The check is
 * {@code FullStackTest}.
 */
public final class Headroom {
  private static final int LEVELS_TO_WAKE = 80;
  private static final int LEVELS_TO_START = 256;

  private Headroom() {}

  /** Enough to wake a thread, take a lock or remove a task. */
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
