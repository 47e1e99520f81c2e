package dev.bobbin.internal.futures;

import dev.bobbin.internal.agents.Agents;
import dev.bobbin.internal.support.Reporter;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Looks through a queued task's wrappers, to find, cancel or read the future inside. */
public final class Futures {
  private Futures() {}

  /** Cancels the future, if any, of a task that will never run. Never throws. */
  public static void drop(@Nullable Runnable task, Reporter reporter) {
    drop(task, null, reporter);
  }

  /** Also increments {@code count}, unless the task is a {@link TaskFuture} that had ended. */
  public static void drop(@Nullable Runnable task, @Nullable AtomicLong count, Reporter reporter) {
    try {
      if (task instanceof TaskFuture<?> own) {
        own.drop(count);
      } else if (task != null) {
        if (count != null) {
          count.incrementAndGet();
        }
        if (unwrapped(task) instanceof Future<?> future) {
          // The inner future first: cancelling a completion service's wrapper publishes it.
          drop(CompletionServices.futureIn(future), reporter);
          future.cancel(false);
        }
      }
    } catch (Throwable failure) {
      reporter.warn("dropped a task whose cancel() threw", failure);
    }
  }

  /** Undoes {@link FutureScope#withContext}, and any other wrapping that users did not ask for. */
  public static Runnable asSubmitted(Runnable task) {
    Runnable shown = shown(task);
    return shown instanceof ContextualTask.OfRunnable contextual ? contextual.body : shown;
  }

  private static Runnable shown(Runnable task) {
    return task instanceof TaskFuture<?> future ? future.shown() : task;
  }

  /** Like {@link #asSubmitted}, for a task that may be run elsewhere. */
  public static Runnable handBack(Runnable task) {
    return Agents.PRESENT && shown(task) instanceof ContextualTask.OfRunnable contextual
        ? contextual.handBack()
        : asSubmitted(task);
  }

  private static Runnable unwrapped(Runnable task) {
    return task instanceof ContextualTask.OfRunnable contextual
        ? contextual.body
        : Agents.unwrap(task);
  }

  /** Whether running a queued task would run this future. */
  @SuppressWarnings("ReferenceEquality")
  public static boolean runs(Runnable queued, TaskFuture<?> future) {
    Runnable inner = innermost(queued);
    return queued == future || inner == future || CompletionServices.futureIn(inner) == future;
  }

  /** Like {@link #asSubmitted}, but also unwraps a future that only carries another task. */
  public static Runnable innermost(Runnable task) {
    return task instanceof TaskFuture<?> future ? future.carried() : unwrapped(task);
  }

  /** Returns the failure that a finished task kept in its future or gave to a handler, or null. */
  @SuppressWarnings("ReferenceEquality")
  public static @Nullable Throwable failureInside(Runnable task) {
    if (task instanceof TaskFuture<?> own && own.hasFailed()) {
      return own.peekFailure();
    }
    if (shown(task) instanceof ContextualTask contextual && contextual.reported() != null) {
      return contextual.reported();
    }
    Runnable inner = Objects.requireNonNullElse(CompletionServices.futureIn(task), innermost(task));
    if (inner != task) {
      return failureInside(inner);
    }
    return task instanceof FutureTask<?> foreign && foreign.isDone() ? failureOf(foreign) : null;
  }

  @SuppressWarnings("InterruptedInCatchBlock") // The finally block restores it.
  public static @Nullable Throwable failureOf(Future<?> done) {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          done.get();
          return null;
        } catch (InterruptedException interrupt) {
          // Some futures throw on an interrupt even when they are done.
          interrupted = true;
          Thread.interrupted();
        }
      }
    } catch (ExecutionException failed) {
      return failed.getCause();
    } catch (CancellationException noFailure) {
      return null;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** False for a stage of a {@link CompletableFuture}, which would wait for ever if dropped. */
  public static boolean isDroppable(Runnable task) {
    return task instanceof TaskFuture<?> own
        ? own.isDroppable()
        : !(unwrapped(task) instanceof CompletableFuture.AsynchronousCompletionTask);
  }
}
