package dev.bobbin;

import static java.util.Objects.requireNonNull;

import dev.bobbin.internal.futures.AllEnded;
import dev.bobbin.internal.futures.CompletionServices;
import dev.bobbin.internal.futures.FirstSuccess;
import dev.bobbin.internal.futures.FutureScope;
import dev.bobbin.internal.futures.TaskFuture;
import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.support.Overrides;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The methods of the JDK's pool that give a task a future and then {@link #execute} it. */
abstract class JdkSubmitMethods extends JdkAccessors {
  private static final Overrides OVERRIDES_EXECUTE =
      new Overrides(ThreadPool.class, "execute", Runnable.class);

  /** Whether a future from {@link #newTaskFor} may be waiting for its {@code execute}. */
  private boolean notesNewTasks;

  abstract FutureScope futures();

  abstract <T extends @Nullable Object> Task<T> newTask(Callable<T> body);

  abstract <T extends @Nullable Object> Task<T> newTask(Runnable body, T result);

  /** Whether the pool's class is a user's. */
  abstract boolean isSubclassed();

  /**
   * Returns what {@code execute} is to queue for a task. The flag needs no ordering, as only the
   * thread that set it depends on it.
   */
  final Runnable asQueued(Runnable task) {
    return notesNewTasks
        ? CompletionServices.pair(task, isSubclassed() && OVERRIDES_EXECUTE.get(getClass()))
        : task;
  }

  @Override
  @SuppressWarnings("NullAway") // The result is null, which its type allows.
  public Future<?> submit(Runnable task) {
    return this.<@Nullable Void>submitWithResult(task, null);
  }

  @Override
  public <T extends @Nullable Object> Future<T> submit(Runnable task, T result) {
    return submitWithResult(task, result);
  }

  private <T extends @Nullable Object> Future<T> submitWithResult(Runnable task, T result) {
    requireNonNull(task, "task is null");
    RunnableFuture<T> future = isSubclassed() ? newTaskFor(task, result) : newTask(task, result);
    execute(future);
    return future;
  }

  @Override
  public <T extends @Nullable Object> Future<T> submit(Callable<T> task) {
    RunnableFuture<T> future = futureFor(requireNonNull(task, "task is null"));
    execute(future);
    return future;
  }

  /** Spares a pool that cannot have overridden {@link #newTaskFor} the note that it takes. */
  private <T extends @Nullable Object> RunnableFuture<T> futureFor(Callable<T> body) {
    return isSubclassed() ? newTaskFor(body) : newTask(body);
  }

  /** Returns a {@link Task}. */
  @Override
  protected <T extends @Nullable Object> RunnableFuture<T> newTaskFor(Callable<T> body) {
    return noted(newTask(body));
  }

  /** Returns a {@link Task}. */
  @Override
  protected <T extends @Nullable Object> RunnableFuture<T> newTaskFor(Runnable body, T result) {
    return noted(newTask(body, result));
  }

  private <T extends @Nullable Object> Task<T> noted(Task<T> task) {
    if (!notesNewTasks) {
      notesNewTasks = true;
    }
    CompletionServices.noteMade((TaskFuture<?>) task);
    return task;
  }

  @Override
  public <T extends @Nullable Object> List<Future<T>> invokeAll(
      Collection<? extends Callable<T>> tasks) throws InterruptedException {
    return AllEnded.invoke(this, newTasksFor(tasks), Deadline.FOREVER);
  }

  @Override
  public <T extends @Nullable Object> List<Future<T>> invokeAll(
      Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
      throws InterruptedException {
    return AllEnded.invoke(this, newTasksFor(tasks), unit.toNanos(timeout));
  }

  @Override
  public <T extends @Nullable Object> T invokeAny(Collection<? extends Callable<T>> tasks)
      throws InterruptedException, ExecutionException {
    try {
      return new FirstSuccess<T>(this, futures(), this::futureFor).race(tasks, Deadline.FOREVER);
    } catch (TimeoutException impossible) {
      throw new AssertionError("A wait with no end timed out", impossible);
    }
  }

  @Override
  public <T extends @Nullable Object> T invokeAny(
      Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    return new FirstSuccess<T>(this, futures(), this::futureFor).race(tasks, unit.toNanos(timeout));
  }

  private <T extends @Nullable Object> List<RunnableFuture<T>> newTasksFor(
      Collection<? extends Callable<T>> bodies) {
    return bodies.stream().map(body -> futureFor(body)).toList();
  }
}
