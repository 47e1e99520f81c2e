package dev.bobbin.internal.control;

import dev.bobbin.internal.engine.Lane;
import org.jspecify.annotations.Nullable;

/**
 * All that a user asked of one task.
 *
 * @param timeoutNanos 0 for none, as is {@code runTimeoutNanos}
 */
public record Rules(
    Lane lane,
    @Nullable Object key,
    boolean haltsKey,
    long timeoutNanos,
    long runTimeoutNanos,
    @Nullable RetryRule retry) {

  public static final Rules NONE = new Rules(Lane.NORMAL, null, false, 0, 0, null);

  /** Whether the task only waits in its lane, until it is taken or removed. */
  boolean staysPut() {
    return key == null && timeoutNanos == 0 && !watchesAttempts();
  }

  boolean watchesAttempts() {
    return haltsKey || runTimeoutNanos > 0 || retry != null;
  }
}
