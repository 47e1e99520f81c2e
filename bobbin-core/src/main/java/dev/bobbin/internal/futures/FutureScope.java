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

    /** Whether the workers have many tasks before them. It is a guess, and cheap. */
    default boolean haveBacklog() {
      return false;
    }
  }

  public final NestedRuns nestedRuns;
  public final Reporter reporter;
  public final Counts counts;
  public final boolean encloses;

  final Spinner spinner;
  final FailureLog failureLog;

  /** Read now, so that its class is not first initialised on a full stack or heap. */
  final UnreadFailures unread = UnreadFailures.ALL;

  final Surroundings surroundings;
  final WorkerWaits workerWaits;

  public FutureScope(
      Reporter reporter, Counts counts, Surroundings surroundings, WorkerWaits workerWaits) {
    this.nestedRuns = new NestedRuns();
    this.reporter = reporter;
    this.counts = counts;
    this.spinner = new Spinner();
    this.failureLog = new FailureLog(reporter);
    this.surroundings = surroundings;
    this.encloses =
        surroundings.context() != null
            || !surroundings.onFailure().isEmpty()
            || surroundings.carriesAgents();
    this.workerWaits = workerWaits;
  }

  /** Makes another face of the same scope. */
  protected FutureScope(FutureScope pool) {
    this.nestedRuns = pool.nestedRuns;
    this.reporter = pool.reporter;
    this.counts = pool.counts;
    this.spinner = pool.spinner;
    this.failureLog = pool.failureLog;
    this.surroundings = pool.surroundings;
    this.encloses = pool.encloses;
    this.workerWaits = pool.workerWaits;
  }

  /** Puts a task inside the surroundings, if there are any. A future has done that for its body. */
  public final Runnable enclose(Runnable task) {
    if (!encloses || task instanceof TaskFuture || task instanceof Enclosed) {
      return task;
    }
    if (!surroundings.onUsersQueue()) {
      return new Enclosed.OfRunnable(this, null, task);
    }
    // That queue gets what it would from the JDK's pool. Dropping has to find a future in there.
    return task instanceof Future || !Futures.isDroppable(task)
        ? Agents.wrapReversibly(task)
        : Agents.wrap(task);
  }

  public final boolean hasFailureHandler() {
    return !surroundings.onFailure().isEmpty();
  }

  /** Gives a failure to the pool's handlers, or else to the thread's. Never throws. */
  public final void report(Throwable failure) {
    List<Consumer<? super Throwable>> handlers = surroundings.onFailure();
    if (handlers.isEmpty()) {
      reporter.uncaught(failure);
    }
    // By index, as an iterator would need the heap.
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
