package dev.bobbin;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RunnableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The future of a task given to a {@link ThreadPool}. It is also the very {@link Runnable} that the
 * pool queues, so it can be passed to {@link ThreadPool#remove} and comes back from {@link
 * ThreadPool#shutdownNow}.
 *
 * <p>On Bobbin's own queue, cancelling a task that waits removes it and frees its place at once. On
 * a queue given to a constructor it stays until a worker takes it or {@link ThreadPool#purge} is
 * called, as in the JDK.
 *
 * <p>If the task fails and nobody reads the failure, by {@code get}, {@link #onComplete} or {@link
 * #toCompletableFuture}, it is logged once: when this object is collected or the JVM exits.
 *
 * <p>Only Bobbin implements this interface, which may gain methods.
 *
 * @param <T> the type of the result
 */
public interface Task<T extends @Nullable Object> extends RunnableFuture<T> {

  /** How far a task has come. */
  enum Status {
    /** Not yet started, or waiting to be retried. */
    QUEUED,
    /** Started, and not yet ended. */
    RUNNING,
    /** Returned a result. */
    SUCCEEDED,
    /** Threw, or timed out. */
    FAILED,
    /** Cancelled, or dropped by the pool. A body that had started may still be running. */
    CANCELLED
  }

  /** Returns the status at this moment. */
  Status status();

  /**
   * Calls back once, when the task ends: on the thread that ends it, or on this one if it has ended
   * already. A callback that throws is logged. One that is given before the end runs in the task's
   * {@link TaskContext}.
   *
   * <p>If {@link ThreadPool#stop} cancels the task, the callback runs on another thread, and may do
   * so after {@code stop} has returned.
   *
   * @param callback gets the result and null, or else null and what the task threw, which is a
   *     {@link CancellationException} if it was cancelled
   * @return this task
   */
  Task<T> onComplete(BiConsumer<? super @Nullable T, ? super @Nullable Throwable> callback);

  /**
   * Returns a new future that ends as this task does. Cancelling it cancels the task; completing it
   * in any other way leaves the task alone.
   */
  CompletableFuture<T> toCompletableFuture();
}
