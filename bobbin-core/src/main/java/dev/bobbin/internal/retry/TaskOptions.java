package dev.bobbin.internal.retry;

import dev.bobbin.internal.dispatch.ReadyQueue;
import org.jspecify.annotations.Nullable;

/**
 * All that a user asked of one task, but for its key and its group.
 *
 * @param priority as the ready queue numbers them
 */
public record TaskOptions(
    int priority,
    boolean haltsKey,
    Timeouts timeouts,
    @Nullable RetryRule retry,
    @Nullable String name) {
  public static final TaskOptions NONE =
      new TaskOptions(ReadyQueue.NORMAL, false, new Timeouts(0, 0, 0), null, null);

  /** In nanoseconds, or 0 for none. */
  public record Timeouts(long overall, long run, long queue) {}

  /** Whether the task has to be a {@link TaskWithAttempts}, which keeps its options. */
  public boolean mustBeKept() {
    return (timeouts.overall | timeouts.run | timeouts.queue) != 0 || retry != null || name != null;
  }

  public TaskOptions withPriority(int level) {
    return new TaskOptions(level, haltsKey, timeouts, retry, name);
  }

  public TaskOptions haltingKey() {
    return new TaskOptions(priority, true, timeouts, retry, name);
  }

  public TaskOptions withTimeout(long nanos) {
    return with(new Timeouts(nanos, timeouts.run, timeouts.queue));
  }

  public TaskOptions withRunTimeout(long nanos) {
    return with(new Timeouts(timeouts.overall, nanos, timeouts.queue));
  }

  public TaskOptions withQueueTimeout(long nanos) {
    return with(new Timeouts(timeouts.overall, timeouts.run, nanos));
  }

  private TaskOptions with(Timeouts changed) {
    return new TaskOptions(priority, haltsKey, changed, retry, name);
  }

  public TaskOptions withRetry(RetryRule rule) {
    return new TaskOptions(priority, haltsKey, timeouts, rule, name);
  }

  public TaskOptions withName(String text) {
    return new TaskOptions(priority, haltsKey, timeouts, retry, text);
  }
}
