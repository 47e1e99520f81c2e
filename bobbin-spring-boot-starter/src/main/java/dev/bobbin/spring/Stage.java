package dev.bobbin.spring;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.concurrent.FutureUtils;

/** A task of a {@link CompletableFuture}, with the mark by which overflow policies spare it. */
final class Stage<V extends @Nullable Object> extends DecoratedFuture<V>
    implements CompletableFuture.AsynchronousCompletionTask {
  Stage(Future<V> future, Runnable task) {
    super(future, task);
  }

  static CompletableFuture<Void> run(Runnable task, Executor pool) {
    return submit(pool, executor -> CompletableFuture.runAsync(task, executor));
  }

  static <V extends @Nullable Object> CompletableFuture<V> call(Callable<V> task, Executor pool) {
    return submit(pool, executor -> FutureUtils.callAsync(task, executor));
  }

  /**
   * Starts a future so that cancelling its task ends it. The JDK's own task, if it is dropped at
   * shutdown, leaves its future waiting for ever.
   */
  private static <V extends @Nullable Object> CompletableFuture<V> submit(
      Executor pool, Function<Executor, CompletableFuture<V>> start) {
    AtomicReference<Runnable> task = new AtomicReference<>();
    CompletableFuture<V> future = start.apply(task::setPlain);
    pool.execute(new Stage<>(future, requireNonNull(task.getPlain())));
    return future;
  }
}
