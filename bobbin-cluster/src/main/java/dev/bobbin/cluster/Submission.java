package dev.bobbin.cluster;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Collections;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A task that is not yet submitted, from {@link ClusterQueue#task}.
 *
 * @param <A> the argument
 * @param <R> the result
 */
public final class Submission<A extends @Nullable Object, R extends @Nullable Object> {
  private final Client client;
  private final TaskType<A, R> type;
  private final A argument;
  private @Nullable String id;
  private Duration delay = Duration.ZERO;

  Submission(Client client, TaskType<A, R> type, A argument) {
    this.client = client;
    this.type = requireNonNull(type, "type is null");
    this.argument = argument;
  }

  /**
   * Sets the id, in place of a random one. While the queue has a task or an outcome of this id,
   * submitting it again queues nothing, and returns a future for the first task.
   */
  public Submission<A, R> id(String taskId) {
    this.id = Checks.name("id", taskId);
    return this;
  }

  /** Starts the task no sooner than this, by the server's clock. A negative delay is none. */
  public Submission<A, R> delay(Duration time) {
    boolean past = requireNonNull(time, "delay is null").isNegative();
    this.delay = past ? Duration.ZERO : Checks.atLeast("delay", time, Duration.ZERO);
    return this;
  }

  /** Submits the task as {@link ClusterQueue#submit} does. */
  public ClusterTask<R> submit() {
    String taskId = id == null ? UUID.randomUUID().toString() : id;
    return client.submit(type, Collections.singletonMap(taskId, argument), delay).getFirst();
  }
}
