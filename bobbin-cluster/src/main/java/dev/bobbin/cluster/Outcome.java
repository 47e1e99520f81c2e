package dev.bobbin.cluster;

import dev.bobbin.cluster.TaskFailedException.Reason;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a task ended.
 *
 * @param failure a {@link Reason}'s name, {@link #CANCELLED}, or null for success
 * @param text the failure's message, or the stored JSON that holds the result
 */
record Outcome(@Nullable String failure, String text) {
  static final String CANCELLED = "CANCELLED";

  static Outcome failed(Reason reason, String message) {
    return new Outcome(reason.name(), message);
  }

  boolean isCancelled() {
    return CANCELLED.equals(failure);
  }

  /** Whether a retry, or a new submission of the same id, can give the task another. */
  boolean canBeUndone() {
    return Reason.SET_ASIDE.name().equals(failure) || Reason.LOST.name().equals(failure);
  }

  /** A reason from a later release counts as the most general one. */
  Reason reason() {
    return Stream.of(Reason.values())
        .filter(reason -> reason.name().equals(failure))
        .findAny()
        .orElse(Reason.THREW);
  }
}
