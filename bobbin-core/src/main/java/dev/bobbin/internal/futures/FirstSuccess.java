package dev.bobbin.internal.futures;

import dev.bobbin.internal.support.Deadline;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One call of {@code invokeAny}. Unlike the JDK's, it notices when a task is dropped unrun. */
public final class FirstSuccess<T extends @Nullable Object> {
  private final BlockingQueue<Future<T>> ended = new LinkedBlockingQueue<>();
  private final Executor pool;
  private final FutureScope scope;
  private int unfinished;

  public FirstSuccess(Executor pool, FutureScope scope) {
    this.pool = pool;
    this.scope = scope;
  }

  /** Submits candidates until one has succeeded, returns its result, and cancels the others. */
  public T race(List<RunnableFuture<T>> tasks, long nanos)
      throws InterruptedException, ExecutionException, TimeoutException {
    Iterator<RunnableFuture<T>> candidates = tasks.iterator();
    if (tasks.isEmpty()) {
      throw new IllegalArgumentException("invokeAny: the collection of tasks is empty");
    }
    Deadline deadline = Deadline.after(nanos);
    Throwable lastFailure = null;
    try {
      while (unfinished > 0 || candidates.hasNext()) {
        if (ended.isEmpty() && candidates.hasNext()) {
          enter(candidates.next());
          continue;
        }
        try {
          return nextEnded(deadline.nanosLeft()).get();
        } catch (ExecutionException failed) {
          lastFailure = failed.getCause();
        } catch (CancellationException dropped) {
          lastFailure = lastFailure == null ? dropped : lastFailure;
        }
      }
      throw new ExecutionException(lastFailure);
    } finally {
      // Those that were never submitted are nothing to the statistics.
      candidates.forEachRemaining(unused -> Futures.drop(unused, scope.reporter));
      tasks.forEach(future -> future.cancel(true));
    }
  }

  private void enter(RunnableFuture<T> candidate) {
    // A subclass's own kind of future cannot say when it ends, so it rides in one that can.
    TaskFuture<?> carrier =
        candidate instanceof TaskFuture<T> own ? own : new TaskFuture<>(scope, candidate, true);
    carrier.whenDone(
        () -> {
          candidate.cancel(false);
          ended.add(candidate);
        });
    unfinished++;
    pool.execute(carrier);
  }

  private Future<T> nextEnded(long nanos) throws InterruptedException, TimeoutException {
    Future<T> next = ended.poll(nanos, TimeUnit.NANOSECONDS);
    if (next == null) {
      throw new TimeoutException("invokeAny: no task succeeded in time");
    }
    unfinished--;
    return next;
  }
}
