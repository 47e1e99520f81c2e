package dev.bobbin.internal.futures;

import dev.bobbin.internal.agents.Agents;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The context and the failure handlers that a pool applies to every task.
 *
 * @param context is captured on the submitter, and restored on the runner
 * @param onFailure are told of failures in place of the uncaught-exception handler and the log
 * @param carriesAgents whether the context of Java agents is carried too
 * @param onUsersQueue whether the queue may look at a task, and so must get none of Bobbin's
 *     wrappers
 */
public record TaskEnvironment(
    @Nullable ContextSource context,
    List<Consumer<? super Throwable>> onFailure,
    boolean carriesAgents,
    boolean onUsersQueue) {
  /** For a pool from one of the JDK's constructors. */
  public static TaskEnvironment ofAgents(boolean onUsersQueue) {
    return new TaskEnvironment(null, List.of(), Agents.PRESENT, onUsersQueue);
  }
}
