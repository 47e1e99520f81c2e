package dev.bobbin.internal.support;

/**
 * Throws {@link StackOverflowError} before a sequence of steps, and so never in the middle of it. A
 * {@code finally} block is no help there, as its calls need stack too.
 *
 * <p>A level of the probe takes 16 bytes once it is fully compiled, and 32 before that. An
 * interpreted call takes about 100. The check is {@code FullStackTest}.
 */
public final class Headroom {
  /** As few as will do, since every wake waits for them ({@code sparse-wait}). */
  private static final int LEVELS_TO_WAKE = 32;

  private static final int LEVELS_TO_LOCK = 80;
  private static final int LEVELS_TO_START = 256;

  private Headroom() {}

  /** Enough to wake a thread. */
  public static void toWake() {
    descend(LEVELS_TO_WAKE);
  }

  /** Enough to wait for a lock, or to remove a task and cancel it. */
  public static void toLock() {
    descend(LEVELS_TO_LOCK);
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
