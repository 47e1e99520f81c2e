package dev.bobbin.internal.bulk;

import dev.bobbin.internal.futures.Awaitable;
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
public final class InvokeAny<T extends @Nullable Object> extends Awaitable {
  private final Executor pool;
  private final Function<Callable<T>, RunnableFuture<T>> maker;
  private final List<Future<T>> entered = new ArrayList<>();

  /** What the pool was given for each candidate. The first {@link #started} have been claimed. */
  private final List<TaskFuture<?>> carriers = new ArrayList<>();

  private int started;

  /** The candidates that may yet succeed, and one for the caller while it may enter more. */
  private final AtomicInteger candidatesLeft = new AtomicInteger(1);

  private final AtomicReference<@Nullable Future<T>> winner = new AtomicReference<>();
  private volatile @Nullable Throwable lastFailure;

  /** The maker gives a body its future. */
  public InvokeAny(
      Executor pool, FutureScope scope, Function<Callable<T>, RunnableFuture<T>> maker) {
    super(scope);
    this.pool = pool;
    this.maker = maker;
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
      enterUntilWon(bodies.iterator());
      candidatesLeft.decrementAndGet();
      if (nanos == Deadline.FOREVER && !isDone() && scope.workerWaits.callerIsWorker()) {
        awaitAsWorker();
      } else if (!await(deadline.nanosLeft())) {
        throw new TimeoutException("invokeAny: no task succeeded in time");
      }
      return outcome();
    } finally {
      cancelAll();
    }
  }

  private void cancelAll() {
    entered.forEach(candidate -> candidate.cancel(true));
  }

  private void awaitAsWorker() throws InterruptedException {
    Signal decided = new Signal(scope, this::nextToStart);
    whenDone(decided::fire);
    // The caller may be helping with a candidate that has lost, and would run for long.
    whenDone(this::cancelAll);
    decided.awaitEnd(Deadline.FOREVER);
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

  @Override
  public boolean isDone() {
    return winner.get() != null || candidatesLeft.get() == 0;
  }

  private void enterUntilWon(Iterator<? extends Callable<T>> bodies) {
    long start = System.nanoTime();
    enter(bodies.next());
    // Where answers come within microseconds, more candidates are waste ({@code way-invoke-any}).
    boolean quick = scope.spinner.spinUntil(call -> call.candidatesLeft.get() == 1, this);
    while (bodies.hasNext() && !isDone()) {
      enter(bodies.next());
    }
    if (!quick && isDone()) {
      scope.spinner.parkedFor(System.nanoTime() - start);
    }
  }

  private void enter(Callable<T> body) {
    RunnableFuture<T> candidate = maker.apply(body);
    // A subclass's own kind of future cannot say when it ends, so it rides in one that can.
    TaskFuture<?> carrier =
        candidate instanceof TaskFuture<T> own ? own : new TaskFuture<>(scope, candidate, true);
    entered.add(candidate);
    carriers.add(carrier);
    candidatesLeft.incrementAndGet();
    carrier.whenDone(() -> ended(candidate));
    pool.execute(carrier);
  }

  private void ended(Future<T> candidate) {
    try {
      // Its carrier may have been dropped.
      candidate.cancel(false);
      if (winner.get() != null || candidate.isCancelled()) {
        return;
      }
      // This reads a failure, so it is not logged: to expect some is the point of the call.
      Throwable failure = Futures.failureOf(candidate);
      if (failure == null) {
        winner.compareAndSet(null, candidate);
      } else {
        lastFailure = failure;
      }
    } finally {
      candidatesLeft.decrementAndGet();
      if (isDone()) {
        announce();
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
