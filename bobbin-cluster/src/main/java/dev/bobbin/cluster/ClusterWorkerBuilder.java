package dev.bobbin.cluster;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Describes a {@link ClusterWorker}. */
public final class ClusterWorkerBuilder {
  private final Workers workers;
  private final Map<String, Handlers.Registered<?, ?>> handlers = new HashMap<>();
  private int threads = Runtime.getRuntime().availableProcessors();
  private Duration lease = Duration.ofSeconds(30);
  private int maxAttempts = 3;

  ClusterWorkerBuilder(Workers workers) {
    this.workers = workers;
  }

  /** Registers the code for one type of task. The worker runs nothing else. */
  public <A extends @Nullable Object, R extends @Nullable Object> ClusterWorkerBuilder handle(
      TaskType<A, R> type, TaskHandler<? super A, ? extends R> handler) {
    var registered =
        new Handlers.Registered<A, R>(type, requireNonNull(handler, "handler is null"));
    if (handlers.putIfAbsent(type.name(), registered) != null) {
      throw new IllegalArgumentException(
          "handle: type " + Format.quote(type) + " already has a handler");
    }
    return this;
  }

  /** Sets how many tasks the worker takes and runs at once. The default is one per processor. */
  public ClusterWorkerBuilder threads(int count) {
    threads = Checks.between("threads", count, 1, Integer.MAX_VALUE);
    return this;
  }

  /**
   * Sets how long the worker may be silent before its tasks go to others. The default is 30 s. It
   * does not limit how long a task runs.
   */
  public ClusterWorkerBuilder lease(Duration time) {
    lease = Checks.atLeast("lease", time, Duration.ofSeconds(1));
    return this;
  }

  /**
   * Sets after how many lost workers a task is set aside. The default is 3. The least is 2, since
   * the last attempt runs alone.
   */
  public ClusterWorkerBuilder maxAttempts(int attempts) {
    maxAttempts = Checks.between("maxAttempts", attempts, 2, Integer.MAX_VALUE);
    return this;
  }

  /**
   * Starts the worker. It keeps the JVM alive until it is closed.
   *
   * @throws IllegalStateException if it has no handler, or the queue is closed
   */
  public ClusterWorker start() {
    if (handlers.isEmpty()) {
      throw new IllegalStateException("A worker with no handler would fail every task.");
    }
    return workers.start(new WorkerSettings(Map.copyOf(handlers), threads, lease, maxAttempts));
  }
}
