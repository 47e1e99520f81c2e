package dev.bobbin.internal.futures;

import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.support.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A task and its outcome, in one object.
 *
 * <p>One word holds the state. While the task runs, that word is the running thread, so a single
 * compare-and-set both claims the task and says whom to interrupt:
 *
 * <pre>
 *   null --run--&gt; thread --returns------&gt; SUCCEEDED
 *     |             |------throws-------&gt; FAILED
 *     |             |------cancel(true)-&gt; INTERRUPTING --&gt; CANCELLED
 *     '-------------'------cancel-------&gt; CANCELLED
 * </pre>
 */
public class TaskFuture<T extends @Nullable Object> extends Awaitable implements RunnableFuture<T> {
  private static final VarHandle STATE =
      Handles.field(MethodHandles.lookup(), "state", Object.class);

  private enum End {
    SUCCEEDED,
    FAILED,
    INTERRUPTING,
    CANCELLED
  }

  private volatile @Nullable Object state;

  // One of these is the body, until the task ends. Two fields, as a body may be of both types.
  private @Nullable Callable<T> callable;
  private @Nullable Runnable runnable;

  /** The result or the failure, published by the write to {@link #state}. */
  private @Nullable Object outcome;

  public TaskFuture(FutureScope scope, Callable<T> body) {
    super(scope);
    callable = Objects.requireNonNull(body, "task is null");
  }

  public TaskFuture(FutureScope scope, Runnable body, @Nullable T result) {
    super(scope);
    runnable = Objects.requireNonNull(body, "task is null");
    outcome = result;
  }

  @Override
  public void run() {
    runBody(/* again= */ false);
  }

  /**
   * Runs the body, unless the task has been claimed.
   *
   * @param again whether a body that returns leaves the task unclaimed, and not succeeded
   * @return whether it did so
   */
  protected final boolean runBody(boolean again) {
    // Read before the claim: from then on, a cancel may clear them.
    Callable<T> callableBody = callable;
    Runnable runnableBody = runnable;
    Thread runner = Thread.currentThread();
    if (!STATE.compareAndSet(this, (Object) null, (Object) runner)) {
      return false;
    }
    try {
      if (callableBody != null) {
        outcome = callableBody.call();
      } else {
        Objects.requireNonNull(runnableBody).run();
      }
    } catch (Throwable thrown) {
      fail(runner, thrown);
      return false;
    }
    if (again && STATE.compareAndSet(this, (Object) runner, (Object) null)) {
      return true;
    }
    end(runner, End.SUCCEEDED);
    return false;
  }

  /** Called on the running thread once the task has failed. */
  protected void failed() {}

  /** Called on the cancelling thread, before any reader is told. */
  protected void cancelled() {}

  /** See {@link Futures#isDroppable}. */
  public boolean isDroppable() {
    return true;
  }

  protected final FutureScope scope() {
    return scope;
  }

  private void fail(Thread runner, Throwable thrown) {
    UnreadFailures.Failure failure = null;
    try {
      failure = scope.unread.watch(this, thrown);
    } finally {
      // The future must end even if the heap has no room left to watch it.
      outcome = failure == null ? thrown : failure;
      if (end(runner, End.FAILED)) {
        failed();
      } else if (failure != null) {
        // Whoever cancelled the task has said that its outcome does not matter.
        failure.read();
      }
    }
  }

  /** Returns false if the task was cancelled while it ran. */
  private boolean end(Thread runner, End end) {
    callable = null;
    runnable = null;
    if (STATE.compareAndSet(this, (Object) runner, (Object) end)) {
      announce();
      return true;
    }
    outcome = null;
    // Pairs with cancel(). If the runner left now, the interrupt could hit its next task.
    while (state == End.INTERRUPTING) {
      Thread.yield();
    }
    return false;
  }

  @Override
  public final boolean cancel(boolean mayInterruptIfRunning) {
    Object before;
    boolean interrupts;
    do {
      before = state;
      if (before instanceof End) {
        return false;
      }
      interrupts = mayInterruptIfRunning && before != null;
    } while (!STATE.compareAndSet(
        this, before, (Object) (interrupts ? End.INTERRUPTING : End.CANCELLED)));
    callable = null;
    runnable = null;
    outcome = null;
    try {
      if (interrupts && before instanceof Thread runner) {
        scope.nestedRuns.interrupt(runner, this);
      }
    } finally {
      if (interrupts) {
        state = End.CANCELLED;
      }
      try {
        cancelled();
      } finally {
        announce();
      }
    }
    return true;
  }

  @Override
  public final boolean isDone() {
    return state instanceof End;
  }

  @Override
  public final boolean isCancelled() {
    Object now = state;
    return now == End.CANCELLED || now == End.INTERRUPTING;
  }

  @Override
  public final T get() throws InterruptedException, ExecutionException {
    if (state != End.SUCCEEDED) {
      await(Deadline.FOREVER);
      throwUnlessSucceeded();
    }
    return result();
  }

  @Override
  public final T get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    if (!await(unit.toNanos(timeout))) {
      throw new TimeoutException("The task did not end within " + timeout + " " + unit);
    }
    throwUnlessSucceeded();
    return result();
  }

  private void throwUnlessSucceeded() throws ExecutionException {
    if (state == End.FAILED) {
      throw new ExecutionException(readFailure());
    }
    if (state != End.SUCCEEDED) {
      throw cancellation();
    }
  }

  /** Whether the task has left the queued state. Only a periodic task comes back to it. */
  protected final boolean isClaimed() {
    return state != null;
  }

  protected final boolean hasSucceeded() {
    return state == End.SUCCEEDED;
  }

  /** Returns the result of a task that has succeeded. */
  @SuppressWarnings({"unchecked", "NullAway"}) // The outcome is null only where T allows it.
  protected final T result() {
    return (T) outcome;
  }

  /** Returns why a task that is done has no result. A failure then counts as read. */
  protected final Throwable readFailure() {
    if (state == End.FAILED) {
      return outcome instanceof UnreadFailures.Failure watched
          ? watched.read()
          : (Throwable) Objects.requireNonNull(outcome);
    }
    try {
      return cancellation();
    } catch (OutOfMemoryError heapFull) {
      // A callback that is not called now never will be.
      return heapFull;
    }
  }

  private static CancellationException cancellation() {
    return new CancellationException("The task was cancelled, or dropped by its pool");
  }
}
