package dev.bobbin.internal.control;

import dev.bobbin.internal.engine.Lane;
import org.jspecify.annotations.Nullable;

/**
 * All that a user asked of one task, but for its key.
 *
 * @param timeoutNanos 0 for none, as is {@code runTimeoutNanos}
 */
public record Rules(
    Lane lane,
    boolean haltsKey,
    long timeoutNanos,
    long runTimeoutNanos,
    @Nullable RetryRule retry) {
  public static final Rules NONE = new Rules(Lane.NORMAL, false, 0, 0, null);

  boolean watchesAttempts() {
    return haltsKey || runTimeoutNanos > 0 || retry != null;
  }
}
