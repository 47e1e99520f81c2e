package dev.bobbin.internal.futures;

import dev.bobbin.internal.support.Reporter;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** What dropping a task means for whoever waits on it. */
public final class Futures {
  private Futures() {}

  /** Tells those who wait on a task that it will never run. Never throws. */
  public static void drop(@Nullable Runnable task, Reporter reporter) {
    try {
      if (task instanceof Future<?> future) {
        future.cancel(false);
      }
    } catch (Throwable failure) {
      reporter.warn("dropped a task whose cancel() threw", failure);
    }
  }

  /** False for a stage of a {@link CompletableFuture}, which would wait for ever if dropped. */
  public static boolean isDroppable(Runnable task) {
    return task instanceof TaskFuture<?> own
        ? own.isDroppable()
        : !(task instanceof CompletableFuture.AsynchronousCompletionTask);
  }
}
