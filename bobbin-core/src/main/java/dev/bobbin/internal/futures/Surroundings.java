package dev.bobbin.internal.futures;

import dev.bobbin.internal.agents.Agents;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a pool puts around every task.
 *
 * @param context captures on the submitter, and returns what restores that on the runner
 * @param onFailure are told of failures in place of the uncaught-exception handler and the log
 * @param carriesAgents whether the context of Java agents is carried too
 * @param onUsersQueue whether the queue may look at a task, and so must get none of Bobbin's
 *     wrappers
 */
public record Surroundings(
    @Nullable Supplier<Supplier<? extends AutoCloseable>> context,
    List<Consumer<? super Throwable>> onFailure,
    boolean carriesAgents,
    boolean onUsersQueue) {
  public static final Surroundings NONE = new Surroundings(null, List.of(), false, false);

  /** For a pool from one of the JDK's constructors. */
  public static Surroundings ofAgents(boolean onUsersQueue) {
    return new Surroundings(null, List.of(), Agents.PRESENT, onUsersQueue);
  }
}
