package dev.bobbin.internal.bulk;

import dev.bobbin.internal.futures.FutureScope;
import dev.bobbin.internal.futures.Futures;
import dev.bobbin.internal.futures.Signal;
import dev.bobbin.internal.futures.TaskFuture;
import dev.bobbin.internal.support.Deadline;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One call of {@code invokeAny}. Unlike the JDK's, it notices when a task is dropped unrun. */
public final class InvokeAny<T extends @Nullable Object> {
  private final Executor pool;
  private final FutureScope scope;
  private final Function<Callable<T>, RunnableFuture<T>> maker;
  private final List<Future<T>> candidates = new ArrayList<>();

  /** What the pool was given for each candidate. The first {@link #started} have been claimed. */
  private final List<TaskFuture<?>> carriers = new ArrayList<>();

  private int started;

  /** The candidates that may yet succeed, plus one while the caller is still submitting. */
  private final AtomicInteger candidatesLeft = new AtomicInteger(1);

  private final AtomicReference<@Nullable Future<T>> winner = new AtomicReference<>();
  private volatile @Nullable Throwable lastFailure;

  /** Fires once a candidate has succeeded or all have ended. The caller waits on it. */
  private final Signal decided;

  /** {@code maker} creates the future for a body. */
  public InvokeAny(
      Executor pool, FutureScope scope, Function<Callable<T>, RunnableFuture<T>> maker) {
    this.pool = pool;
    this.scope = scope;
    this.maker = maker;
    this.decided = new Signal(scope, this::nextToStart);
  }

  /** Submits candidates until one has succeeded, returns its result, and cancels the others. */
  public T run(Collection<? extends Callable<T>> bodies, long nanos)
      throws InterruptedException, ExecutionException, TimeoutException {
    if (bodies.isEmpty()) {
      throw new IllegalArgumentException("invokeAny: the collection of tasks is empty");
    }
    for (Callable<T> body : bodies) {
      Objects.requireNonNull(body, "task is null");
    }
    Deadline deadline = Deadline.after(nanos);
    try {
      submitUntilDecided(bodies.iterator());
      candidatesLeft.decrementAndGet();
      if (!isDecided()) {
        awaitDecision(deadline.nanosLeft());
      }
      return outcome();
    } finally {
      cancelAll();
    }
  }

  private void cancelAll() {
    candidates.forEach(candidate -> candidate.cancel(true));
  }

  private void awaitDecision(long nanos) throws InterruptedException, TimeoutException {
    if (nanos == Deadline.FOREVER && scope.workerWaits.callerIsWorker()) {
      // The caller may itself be running a slow candidate that has lost: interrupt that one.
      decided.whenDone(this::cancelAll);
    }
    if (!decided.awaitEnd(nanos)) {
      throw new TimeoutException("invokeAny: no task succeeded in time");
    }
  }

  /** Returns the first candidate that has not started, or else any that has not ended. */
  private synchronized @Nullable TaskFuture<?> nextToStart() {
    while (started < carriers.size() && carriers.get(started).isClaimed()) {
      started++;
    }
    return started < carriers.size()
        ? carriers.get(started)
        : carriers.stream().filter(carrier -> !carrier.isDone()).findAny().orElse(null);
  }

  private boolean isDecided() {
    return winner.get() != null || candidatesLeft.get() == 0;
  }

  private void submitUntilDecided(Iterator<? extends Callable<T>> bodies) {
    long start = System.nanoTime();
    submit(bodies.next());
    // If the first candidate ends within microseconds, skip the others ({@code way-invoke-any}).
    boolean quick = scope.spinner.spinUntil(call -> call.candidatesLeft.get() == 1, this);
    while (bodies.hasNext() && !isDecided()) {
      submit(bodies.next());
    }
    if (!quick && isDecided()) {
      scope.spinner.parkedFor(System.nanoTime() - start);
    }
  }

  private void submit(Callable<T> body) {
    RunnableFuture<T> candidate = maker.apply(body);
    // A subclass's own future has no completion callback, so it is wrapped in one that has.
    TaskFuture<?> carrier =
        candidate instanceof TaskFuture<T> own ? own : new TaskFuture<>(scope, candidate, true);
    candidates.add(candidate);
    carriers.add(carrier);
    candidatesLeft.incrementAndGet();
    carrier.whenDone(() -> ended(candidate));
    pool.execute(carrier);
  }

  private void ended(Future<T> candidate) {
    try {
      // If its carrier was dropped, the candidate never ran. Otherwise this does nothing.
      candidate.cancel(false);
      if (winner.get() != null || candidate.isCancelled()) {
        return;
      }
      // Marks the failure as read, so it is not logged: invokeAny expects some to fail.
      Throwable failure = Futures.failureOf(candidate);
      if (failure == null) {
        winner.compareAndSet(null, candidate);
      } else {
        lastFailure = failure;
      }
    } finally {
      candidatesLeft.decrementAndGet();
      if (isDecided()) {
        decided.fire();
      }
    }
  }

  private T outcome() throws InterruptedException, ExecutionException {
    Future<T> won = winner.get();
    if (won != null) {
      return won.get();
    }
    throw new ExecutionException(lastFailure == null ? TaskFuture.cancellation() : lastFailure);
  }
}
