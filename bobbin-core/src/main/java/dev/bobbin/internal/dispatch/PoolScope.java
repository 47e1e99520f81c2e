package dev.bobbin.internal.dispatch;

import static java.util.Objects.requireNonNull;

import dev.bobbin.internal.futures.FutureScope;
import dev.bobbin.internal.futures.NestedRuns;
import dev.bobbin.internal.futures.TaskEnvironment;
import org.jspecify.annotations.Nullable;

/** What the tasks of one pool share. */
public class PoolScope extends FutureScope {
  /** Null on a user's queue. */
  private final @Nullable OwnQueueDispatcher dispatcher;

  private final TaskEndListener listener;
  private final boolean helps;

  public PoolScope(
      Dispatcher dispatcher,
      TaskEnvironment environment,
      NestedWaits workerWaits,
      NestedRuns nestedRuns,
      TaskEndListener listener) {
    super(dispatcher.reporter(), dispatcher.counts(), environment, workerWaits, nestedRuns);
    this.dispatcher = dispatcher instanceof OwnQueueDispatcher own ? own : null;
    this.listener = listener;
    this.helps = workerWaits.helps();
  }

  protected PoolScope(PoolScope pool, boolean wrapsTasks) {
    super(pool, wrapsTasks);
    this.dispatcher = pool.dispatcher;
    this.listener = pool.listener;
    this.helps = pool.helps;
  }

  final boolean isOn(OwnQueueDispatcher asked) {
    return asked.equals(dispatcher);
  }

  /** Only for a pool on Bobbin's own queue. */
  public final OwnQueueDispatcher dispatcher() {
    return requireNonNull(dispatcher);
  }

  final boolean helps() {
    return helps;
  }

  /** See {@link Quiescence#beginEnding}. */
  final void beginEnding() {
    if (dispatcher != null) {
      dispatcher.quiescence().beginEnding();
    }
  }

  final void finishEnding() {
    if (dispatcher != null) {
      dispatcher.quiescence().finishEnding();
    }
  }

  final TaskEndListener listener() {
    return listener;
  }
}
