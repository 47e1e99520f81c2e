package dev.bobbin.internal.futures;

import dev.bobbin.internal.agents.Agents;
import dev.bobbin.internal.support.Counts;
import dev.bobbin.internal.support.Reporter;
import dev.bobbin.internal.support.Spinner;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/** What the futures of one pool share. A scheduler extends it, to save each timer a field. */
public class FutureScope {
  /** How a pool's own workers wait for its futures. */
  public interface WorkerWaits {
    /** Waits until the future is done. Returns false at once if the caller is not a worker. */
    boolean await(TaskFuture<?> future) throws InterruptedException;

    default boolean callerIsWorker() {
      return false;
    }

    /** A cheap estimate of whether many tasks are queued. */
    default boolean haveBacklog() {
      return false;
    }
  }

  public final NestedRuns nestedRuns;
  public final Callbacks callbacks;
  public final Reporter reporter;
  public final Counts counts;
  public final boolean wrapsTasks;

  public final Spinner spinner;
  final FailureLog failureLog;

  /** Read now, so that its class is not first initialised on a full stack or heap. */
  final UnreadFailures unread = UnreadFailures.ALL;

  final TaskEnvironment environment;
  public final WorkerWaits workerWaits;

  public FutureScope(
      Reporter reporter,
      Counts counts,
      TaskEnvironment environment,
      WorkerWaits workerWaits,
      NestedRuns nestedRuns) {
    this.nestedRuns = nestedRuns;
    this.callbacks = new Callbacks(reporter);
    this.reporter = reporter;
    this.counts = counts;
    this.spinner = Spinner.forCallers();
    this.failureLog = new FailureLog(reporter);
    this.environment = environment;
    this.wrapsTasks =
        environment.context() != null
            || !environment.onFailure().isEmpty()
            || environment.carriesAgents();
    this.workerWaits = workerWaits;
  }

  /** Makes a scope that shares everything with the given one. */
  protected FutureScope(FutureScope pool) {
    this(pool, pool.wrapsTasks);
  }

  /** Likewise, but for futures whose bodies may already be in the pool's environment. */
  protected FutureScope(FutureScope pool, boolean wrapsTasks) {
    this.nestedRuns = pool.nestedRuns;
    this.callbacks = pool.callbacks;
    this.reporter = pool.reporter;
    this.counts = pool.counts;
    this.spinner = pool.spinner;
    this.failureLog = pool.failureLog;
    this.environment = pool.environment;
    this.wrapsTasks = wrapsTasks;
    this.workerWaits = pool.workerWaits;
  }

  /** Wraps a task in the pool's environment, if it has one. A future wraps its own body instead. */
  public final Runnable withContext(Runnable task) {
    if (!wrapsTasks || task instanceof TaskFuture || task instanceof ContextualTask) {
      return task;
    }
    if (!environment.onUsersQueue()) {
      return new ContextualTask.OfRunnable(this, null, task);
    }
    // A user's queue gets what the JDK's pool would give it. Futures and stages must be unwrapped
    // later, to cancel a dropped future or to recognise a stage.
    return task instanceof Future || !Futures.isDroppable(task)
        ? Agents.wrapReversibly(task)
        : Agents.wrap(task);
  }

  public final boolean hasFailureHandler() {
    return !environment.onFailure().isEmpty();
  }

  /** Gives a failure to the pool's handlers, or else to the thread's. Never throws. */
  public final void report(Throwable failure) {
    List<Consumer<? super Throwable>> handlers = environment.onFailure();
    if (handlers.isEmpty()) {
      reporter.uncaught(failure);
    }
    // By index, as allocating an iterator could fail on a full heap.
    for (int i = 0; i < handlers.size(); i++) {
      tell(handlers.get(i), failure);
    }
  }

  private void tell(Consumer<? super Throwable> handler, Throwable failure) {
    try {
      handler.accept(failure);
    } catch (Throwable handlerFailure) {
      reporter.warn("has an onFailure handler that threw", handlerFailure);
      reporter.warn("could not give this failure to the onFailure handler", failure);
    }
  }
}
