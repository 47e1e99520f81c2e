package dev.bobbin.internal.support;

/** The end of a wait. Safe for any length, negative or endless. */
public final class Deadline {
  /** The length of a wait with no end. */
  public static final long FOREVER = Long.MAX_VALUE;

  private static final Deadline NEVER = new Deadline(0);

  private final long end;

  private Deadline(long end) {
    this.end = end;
  }

  public static Deadline after(long nanos) {
    // The sum may wrap. The difference in nanosLeft() wraps back.
    return nanos == FOREVER ? NEVER : new Deadline(System.nanoTime() + Math.max(0, nanos));
  }

  /**
   * Returns the time left: zero or less once it is up, and {@link #FOREVER} if it never will be.
   */
  public long nanosLeft() {
    return this == NEVER ? FOREVER : end - System.nanoTime();
  }
}
