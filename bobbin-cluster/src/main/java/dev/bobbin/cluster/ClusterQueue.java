package dev.bobbin.cluster;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * A durable queue that many machines submit to and work on. A task runs <em>at least</em> once.
 *
 * <pre>{@code
 * TaskType<String, Integer> count = TaskType.of("count", String.class, Integer.class);
 * try (ClusterQueue queue = ClusterQueue.builder("words").connect("redis://localhost")) {
 *   queue.worker().handle(count, (text, attempt) -> text.split(" ").length).start();
 *   int words = queue.submit(count, "to be or not to be").get();
 * }
 * }</pre>
 *
 * <p>It is safe for many threads. A method that asks the server throws {@link ServerException} if
 * it has no answer within the {@linkplain ClusterQueueBuilder#timeout timeout}.
 */
public final class ClusterQueue implements AutoCloseable {
  private final QueueSettings settings;
  private final Client client;
  private final Workers workers;

  ClusterQueue(QueueSettings settings, Store store) {
    this.settings = settings;
    this.client = new Client(settings, store);
    this.workers = new Workers(settings, store);
  }

  /** Starts to describe a queue. All who use this name on one server share it. */
  public static ClusterQueueBuilder builder(String name) {
    return new ClusterQueueBuilder(name);
  }

  /** Returns the name given to the builder. */
  public String name() {
    return settings.name();
  }

  /**
   * Submits a task, and returns once the server has it.
   *
   * @throws RejectedExecutionException if the queue is full or closed, or the task too large
   * @throws IllegalArgumentException if the argument cannot be written as JSON
   */
  public <A extends @Nullable Object, R extends @Nullable Object> ClusterTask<R> submit(
      TaskType<A, R> type, A argument) {
    return task(type, argument).submit();
  }

  /** Describes a task, to give it an id or a delay. */
  public <A extends @Nullable Object, R extends @Nullable Object> Submission<A, R> task(
      TaskType<A, R> type, A argument) {
    return new Submission<>(client, type, argument);
  }

  /**
   * Submits a task for each argument in one step, all or none, and returns their futures in order.
   *
   * @throws RejectedExecutionException as {@link #submit} does, or above 10,000 tasks or 16 MiB
   */
  public <A extends @Nullable Object, R extends @Nullable Object> List<ClusterTask<R>> submitAll(
      TaskType<A, R> type, Collection<? extends A> arguments) {
    requireNonNull(type, "type is null");
    if (arguments.size() > Client.MOST_TASKS_AT_ONCE) {
      throw client.refusal(
          "one call takes at most "
              + Client.MOST_TASKS_AT_ONCE
              + ", not "
              + arguments.size()
              + ".");
    }
    String batch = UUID.randomUUID() + "-";
    Map<String, A> byId = new LinkedHashMap<>();
    arguments.forEach(argument -> byId.put(batch + byId.size(), argument));
    return client.submit(type, byId, Duration.ZERO);
  }

  /** Returns a future for any client's task, unless the id is unknown or its result has expired. */
  public <R extends @Nullable Object> Optional<ClusterTask<R>> find(
      TaskType<?, R> type, String id) {
    return client.find(requireNonNull(type, "type is null"), Checks.name("id", id));
  }

  /**
   * Removes a task that has not ended or is set aside, and cancels its futures in every client. If
   * it is running it runs on, and its result is dropped.
   *
   * @return whether the task is now cancelled
   */
  public boolean cancel(String id) {
    return client.cancel(Checks.name("id", id));
  }

  /** Returns the tasks that are set aside, oldest first, up to a limit. */
  public List<SetAsideTask> listSetAside(int limit) {
    Checks.between("limit", limit, 0, Integer.MAX_VALUE);
    List<SetAsideTask> found = new ArrayList<>();
    boolean more = true;
    while (more && found.size() < limit) {
      more = found.addAll(client.store().listSetAside(found.size(), limit - found.size()));
    }
    return List.copyOf(found);
  }

  /**
   * Queues a task that is set aside, as its first attempt. {@link #find} then gives a new future.
   *
   * @return false if no such task is set aside
   */
  public boolean retry(String id) {
    return client.store().retry(Checks.name("id", id));
  }

  /** Returns how many tasks count against the capacity: waiting, delayed, running or set aside. */
  public int size() {
    return client.store().size();
  }

  /** Starts to describe a worker, which runs this queue's tasks in this JVM. */
  public ClusterWorkerBuilder worker() {
    return new ClusterWorkerBuilder(workers);
  }

  /**
   * {@linkplain ClusterWorker#close Closes} the workers that were started here, fails this client's
   * futures that have not ended, and disconnects. Tasks on a server stay there for other nodes.
   */
  @Override
  public void close() {
    workers.close();
    client.close();
  }

  @Override
  public String toString() {
    return "ClusterQueue " + Format.quote(name());
  }
}
