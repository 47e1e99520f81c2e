package dev.bobbin.internal.futures;

import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.support.Handles;
import dev.bobbin.internal.support.Reporter;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.Reference;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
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
 *
 * <p>A timeout takes the same path as {@code cancel(true)}, and ends as FAILED. A task that repeats
 * or retries goes from its thread back to null.
 */
@SuppressWarnings("ReferenceEquality") // States are compared as the compare-and-set does.
public class TaskFuture<T extends @Nullable Object> extends Awaitable
    implements RunnableFuture<T>, Wrapper {
  private static final VarHandle STATE =
      Handles.field(MethodHandles.lookup(), "state", Object.class);

  /** Stands for the result of a body that is a {@link Callable}. */
  public static final Object RESULT_OF_CALL = new Object();

  /**
   * A final state.
   *
   * @param interrupting whether an interrupt is still on its way to the runner, which must wait
   *     until the state is replaced
   * @param imposed the failure, if the body did not throw it, as with a timeout
   */
  private record End(State kind, boolean interrupting, @Nullable Object imposed) {
    static final End SUCCEEDED = new End(State.SUCCESS, false, null);
    static final End FAILED = new End(State.FAILED, false, null);
    static final End CANCELLED = new End(State.CANCELLED, false, null);
    static final End INTERRUPTING = new End(State.CANCELLED, true, null);
  }

  private volatile @Nullable Object state;

  /** A callable or a runnable, until the task ends. */
  private @Nullable Object body;

  /** The result or the failure, published by the write to {@link #state}. */
  private @Nullable Object outcome;

  /**
   * Makes a future for a body.
   *
   * @param result {@link #RESULT_OF_CALL} if the body is to be called, and else the result of
   *     running it. A body may be both a callable and a runnable, so its type could not say.
   */
  public TaskFuture(FutureScope scope, Object body, @Nullable Object result) {
    super(scope);
    Objects.requireNonNull(body, "task is null");
    this.body =
        scope.wrapsTasks ? ContextualTask.around(this, body, result == RESULT_OF_CALL) : body;
    this.outcome = result;
  }

  /**
   * For a new future of a callable that has no context: gives it that of a task from {@link
   * FutureScope#withContext}.
   */
  @SuppressWarnings("unchecked") // It is the type of the result.
  public final void useContextOf(Runnable captured) {
    if (captured instanceof ContextualTask context) {
      body =
          new ContextualTask.OfCallable<>(
              context, this, (Callable<T>) Objects.requireNonNull(body));
    }
  }

  /** Returns a body as a callable. The arguments are as for the constructor. */
  @SuppressWarnings("unchecked") // The caller knows the type of the result.
  public static <T extends @Nullable Object> Callable<T> asCallable(
      Object body, @Nullable Object result) {
    return result == RESULT_OF_CALL
        ? (Callable<T>) body
        : new WithResult<>((Runnable) body, (T) result);
  }

  /** Makes a future that has no body, and must never be run. */
  protected TaskFuture(FutureScope scope) {
    super(scope);
  }

  @Override
  public void run() {
    runBody(/* again= */ false);
  }

  /**
   * Runs the body, unless the task has been claimed.
   *
   * @param again whether a body that returns leaves the task unclaimed, and not succeeded
   * @return whether it left the task unclaimed, for that reason or to {@linkplain #triesAgain try
   *     again}
   */
  protected final boolean runBody(boolean again) {
    // Read both before claiming the task: after that, a cancel may clear them.
    Object task = body;
    boolean isCallable = outcome == RESULT_OF_CALL;
    Thread runner = Thread.currentThread();
    if (!STATE.compareAndSet(this, (Object) null, (Object) runner)) {
      return false;
    }
    try {
      if (isCallable) {
        outcome = Objects.requireNonNull((Callable<?>) task).call();
      } else {
        Objects.requireNonNull((Runnable) task).run();
      }
    } catch (Throwable thrown) {
      if (triesAgain(thrown) && STATE.compareAndSet(this, (Object) runner, (Object) null)) {
        return true;
      }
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

  /**
   * Called on the thread that cancels the task or fails it from outside, before readers are told.
   */
  protected void endedFromOutside() {}

  /** Called after readers are told, on the thread that called {@link #endedFromOutside}. */
  protected void readersTold() {}

  /** For a future that nobody holds: gives its failure to a handler, unless one has had it. */
  protected final void reportFailure() {
    if (!scope.hasFailureHandler()) {
      scope.report(readFailure());
    }
  }

  /** Asked on the running thread when the body has thrown, perhaps twice. Must not throw. */
  protected boolean triesAgain(Throwable failure) {
    return false;
  }

  /** Returns the task that this future stands for, if it only carries one or waits for one. */
  public Runnable carried() {
    return this;
  }

  /** Returns the name that its user gave it, or null. */
  public @Nullable String name() {
    return null;
  }

  /** Returns what tells it from others in {@code toString}. */
  protected final String label() {
    String name = name();
    return name == null ? "@" + Integer.toHexString(hashCode()) : " " + Reporter.quote(name);
  }

  /** Returns "a task", or the words for one that has a name. */
  public final String describe() {
    String name = name();
    return name == null ? "a task" : "task " + Reporter.quote(name);
  }

  /** Returns what users are to see in its place: itself, unless the pool made it unasked. */
  public Runnable shown() {
    return this;
  }

  @Override
  public final @Nullable Object wrapped() {
    return body;
  }

  /** Whether cancelling it counts in the pool's statistics. */
  protected boolean isCounted() {
    return true;
  }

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
      failure = watch(thrown);
      if (!isDone()) {
        scope.counts.recent.failed(thrown, name());
      }
    } finally {
      // The future must end even if the heap has no room left to track an unread failure.
      outcome = failure == null ? thrown : failure;
      if (end(runner, End.FAILED)) {
        failed();
        reportIfExiting(failure);
      } else if (failure != null) {
        // Whoever cancelled the task has said that its outcome does not matter.
        failure.read();
      }
    }
  }

  private UnreadFailures.@Nullable Failure watch(Throwable failure) {
    return scope.hasFailureHandler() || isDone()
        ? null
        : scope.unread.watch(this, failure, scope.failureLog);
  }

  /** Call this after the callbacks, which may have read the failure. */
  private void reportIfExiting(UnreadFailures.@Nullable Failure watched) {
    if (watched != null) {
      scope.unread.reportAllIfExiting();
    }
  }

  /** Returns false if the task was cancelled while it ran. */
  private boolean end(Thread runner, End end) {
    body = null;
    if (STATE.compareAndSet(this, (Object) runner, (Object) end)) {
      if (end.kind == State.FAILED) {
        scope.counts.failed.incrementAndGet();
      }
      announce();
      return true;
    }
    outcome = null;
    // Pairs with impose(). If the runner left now, the interrupt could hit its next task.
    while (state instanceof End imposed && imposed.interrupting) {
      Thread.yield();
    }
    return false;
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    End ifRunning = mayInterruptIfRunning ? End.INTERRUPTING : End.CANCELLED;
    return impose(ifRunning, End.CANCELLED, isCounted() ? scope.counts.cancelled : null, null);
  }

  /**
   * Ends a future that has no body, unless it has ended. It neither counts nor reports a failure.
   */
  protected final void complete(@Nullable Throwable failure) {
    End end = failure == null ? End.SUCCEEDED : new End(State.FAILED, false, failure);
    if (STATE.compareAndSet(this, (Object) null, (Object) end)) {
      announce();
    }
  }

  /**
   * Cancels a task that the pool drops. It does not interrupt.
   *
   * @param count is raised if this is what ends the task
   */
  final void drop(@Nullable AtomicLong count) {
    impose(End.CANCELLED, End.CANCELLED, count, null);
  }

  /**
   * Fails the task, unless it has ended, and interrupts its body if that is running.
   *
   * @param count is raised if this is what ends the task
   * @param beforeReaders is run whatever happens, and before any reader is told
   */
  protected final void failFromOutside(Throwable cause, AtomicLong count, Runnable beforeReaders) {
    UnreadFailures.Failure watched;
    End ifRunning;
    End end;
    try {
      watched = watch(cause);
      if (!isDone()) {
        scope.counts.recent.failed(cause, name());
      }
      ifRunning = new End(State.FAILED, true, watched == null ? cause : watched);
      end = new End(State.FAILED, false, ifRunning.imposed);
    } catch (Throwable heapFull) {
      beforeReaders.run();
      throw heapFull;
    }
    if (impose(ifRunning, end, count, beforeReaders)) {
      reportIfExiting(watched);
    } else {
      beforeReaders.run();
      if (watched != null) {
        watched.read();
      }
    }
  }

  private boolean impose(
      End ifRunning, End end, @Nullable AtomicLong count, @Nullable Runnable beforeReaders) {
    Object task = body;
    Object before;
    End first;
    do {
      before = state;
      if (before instanceof End) {
        return false;
      }
      first = before == null ? end : ifRunning;
    } while (!STATE.compareAndSet(this, before, (Object) first));
    // A running body stays set until its runner clears it, so that diagnostics can name it.
    if (before == null) {
      body = null;
    }
    outcome = null;
    try {
      if (count != null) {
        count.incrementAndGet();
      }
      if (first.interrupting && before instanceof Thread runner) {
        scope.nestedRuns.interrupt(runner, this);
      }
    } finally {
      if (first.interrupting) {
        state = end;
      }
      settle(task, end, beforeReaders);
    }
    return true;
  }

  private void settle(@Nullable Object task, End end, @Nullable Runnable beforeReaders) {
    try {
      try {
        endedFromOutside();
      } finally {
        if (beforeReaders != null) {
          beforeReaders.run();
        }
      }
      if (end.imposed instanceof Throwable unwatched) {
        ContextualTask.reportFor(task, scope, unwatched);
      }
    } finally {
      announce();
      readersTold();
    }
  }

  @Override
  public final boolean isDone() {
    return state instanceof End;
  }

  @Override
  public final boolean isCancelled() {
    return state instanceof End end && end.kind == State.CANCELLED;
  }

  /** The inherited method calls {@code get}, which would count a failure as read. */
  @Override
  public final State state() {
    return state instanceof End end ? end.kind : State.RUNNING;
  }

  @Override
  public final T get() throws InterruptedException, ExecutionException {
    if (state != End.SUCCEEDED) {
      awaitEnd(Deadline.FOREVER);
      throwUnlessSucceeded();
    }
    return result();
  }

  @Override
  public final T get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    if (!awaitEnd(unit.toNanos(timeout))) {
      throw new TimeoutException("The task did not end within " + timeout + " " + unit);
    }
    throwUnlessSucceeded();
    return result();
  }

  /** Waits without reading the outcome. Returns false if the time ran out first. */
  public final boolean awaitEnd(long nanos) throws InterruptedException {
    return isDone() || (nanos == Deadline.FOREVER && scope.workerWaits.await(this)) || await(nanos);
  }

  private void throwUnlessSucceeded() throws ExecutionException {
    if (hasFailed()) {
      throw new ExecutionException(readFailure());
    }
    if (state != End.SUCCEEDED) {
      throw cancellation();
    }
  }

  /** Whether the task has left the queued state. Only one that repeats or retries comes back. */
  public final boolean isClaimed() {
    return state != null;
  }

  /** Returns the thread that is running the body, or null if none is or the task has ended. */
  public final @Nullable Thread runner() {
    return state instanceof Thread runner ? runner : null;
  }

  public final boolean hasSucceeded() {
    return state == End.SUCCEEDED;
  }

  protected final boolean wasFailedFromOutside() {
    return state instanceof End end && end.imposed != null;
  }

  public final boolean hasFailed() {
    return state instanceof End end && end.kind == State.FAILED;
  }

  /** Returns the result of a task that has succeeded. */
  @SuppressWarnings({"unchecked", "NullAway"}) // The outcome is null only where T allows it.
  public final T result() {
    return (T) outcome;
  }

  /** Returns why a task that is done has no result. A failure then counts as read. */
  public final Throwable readFailure() {
    return failure(/* read= */ true);
  }

  /** Like {@link #readFailure}, but the failure is still logged if nobody else reads it. */
  public final Throwable peekFailure() {
    return failure(/* read= */ false);
  }

  private Throwable failure(boolean read) {
    if (state instanceof End end && end.kind == State.FAILED) {
      Object failure = end.imposed == null ? outcome : end.imposed;
      if (failure instanceof UnreadFailures.Failure watched) {
        try {
          return read ? watched.read() : watched.cause();
        } finally {
          // Otherwise this future could be collected, and its failure logged, during the read.
          Reference.reachabilityFence(this);
        }
      }
      return (Throwable) Objects.requireNonNull(failure);
    }
    try {
      return cancellation();
    } catch (OutOfMemoryError heapFull) {
      // Stands in for the cancellation, as throwing here would skip a callback for good.
      return heapFull;
    }
  }

  public static CancellationException cancellation() {
    return new CancellationException("The task was cancelled, or dropped by its pool");
  }
}
