package dev.bobbin.internal.bulk;

import dev.bobbin.internal.futures.TaskFuture;
import dev.bobbin.internal.support.Deadline;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Implements {@code invokeAll}. The JDK's version waits with {@code get}, which would mark each
 * failure as read, so that it was never logged.
 */
public final class InvokeAll {
  private InvokeAll() {}

  /** Submits the tasks and waits for them. Any that has not ended on return is cancelled. */
  public static <T extends @Nullable Object> List<Future<T>> run(
      Executor pool,
      Collection<? extends Callable<T>> bodies,
      Function<Callable<T>, RunnableFuture<T>> maker,
      long nanos)
      throws InterruptedException {
    List<RunnableFuture<T>> tasks = bodies.stream().map(maker).toList();
    Deadline deadline = Deadline.after(nanos);
    try {
      int submitted = 0;
      while (submitted < tasks.size() && deadline.nanosLeft() > 0) {
        pool.execute(tasks.get(submitted++));
      }
      // Wait for the last task first. It tends to end last, so the caller is woken only once.
      while (submitted > 0 && awaitEnd(tasks.get(submitted - 1), deadline.nanosLeft())) {
        submitted--;
      }
      return new ArrayList<>(tasks);
    } finally {
      // Cancel in reverse, or each interrupt would free a thread for a task not yet cancelled.
      for (int i = tasks.size() - 1; i >= 0; i--) {
        if (!tasks.get(i).isDone()) {
          tasks.get(i).cancel(true);
        }
      }
    }
  }

  private static boolean awaitEnd(Future<?> task, long nanos) throws InterruptedException {
    if (task instanceof TaskFuture<?> own) {
      return own.awaitEnd(nanos);
    }
    try {
      task.get(nanos, TimeUnit.NANOSECONDS);
      return true;
    } catch (ExecutionException | CancellationException ended) {
      return true;
    } catch (TimeoutException late) {
      return false;
    }
  }
}
