package dev.bobbin.internal.workers;

import org.jspecify.annotations.Nullable;

/** A thread did not start. The cause is what was thrown, or null if the factory returned null. */
public final class StartFailure extends Exception {
  private static final long serialVersionUID = 1;

  StartFailure(@Nullable Throwable cause) {
    super(null, cause, false, false);
  }

  /** Covers what is thrown on the way to the thread factory too, such as a full heap or stack. */
  public static StartFailure of(Throwable thrown) {
    return thrown instanceof StartFailure failure ? failure : new StartFailure(thrown);
  }

  /** Returns the reason, as the end of a sentence. */
  public String reason() {
    return getCause() == null ? "the thread factory returned null" : getCause().toString();
  }
}
