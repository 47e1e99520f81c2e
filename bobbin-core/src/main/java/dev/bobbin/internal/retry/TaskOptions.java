package dev.bobbin.internal.retry;

import dev.bobbin.internal.dispatch.ReadyQueue;
import org.jspecify.annotations.Nullable;

/**
 * All that a user asked of one task, but for its key.
 *
 * @param priority as the ready queue numbers them
 * @param timeoutNanos 0 for none, as is {@code runTimeoutNanos}
 */
public record TaskOptions(
    int priority,
    boolean haltsKey,
    long timeoutNanos,
    long runTimeoutNanos,
    @Nullable RetryRule retry) {
  public static final TaskOptions NONE = new TaskOptions(ReadyQueue.NORMAL, false, 0, 0, null);

  /** Whether the task has to be a {@link TaskWithAttempts}. */
  public boolean limitsAttempts() {
    return timeoutNanos > 0 || runTimeoutNanos > 0 || retry != null;
  }

  public TaskOptions withPriority(int level) {
    return new TaskOptions(level, haltsKey, timeoutNanos, runTimeoutNanos, retry);
  }

  public TaskOptions haltingKey() {
    return new TaskOptions(priority, true, timeoutNanos, runTimeoutNanos, retry);
  }

  public TaskOptions withTimeout(long nanos) {
    return new TaskOptions(priority, haltsKey, nanos, runTimeoutNanos, retry);
  }

  public TaskOptions withRunTimeout(long nanos) {
    return new TaskOptions(priority, haltsKey, timeoutNanos, nanos, retry);
  }

  public TaskOptions withRetry(RetryRule rule) {
    return new TaskOptions(priority, haltsKey, timeoutNanos, runTimeoutNanos, rule);
  }
}
