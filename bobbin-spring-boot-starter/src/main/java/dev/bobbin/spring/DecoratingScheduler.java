package dev.bobbin.spring;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.bobbin.Scheduler;
import java.util.concurrent.Callable;
import java.util.concurrent.Delayed;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.support.DelegatingErrorHandlingRunnable;

/** A scheduler that decorates its tasks, and can end those that repeat while it accepts others. */
final class DecoratingScheduler extends Scheduler {
  /** Spring does not make this class public. */
  private static final String ERROR_HANDLING_CALLABLE =
      "org.springframework.scheduling.concurrent.DelegatingErrorHandlingCallable";

  private final TaskDecorator decorator;
  private volatile boolean windingDown;

  DecoratingScheduler(
      int threads,
      ThreadFactory threadFactory,
      RejectedExecutionHandler handler,
      TaskDecorator decorator) {
    super(threads, threadFactory, handler);
    this.decorator = decorator;
  }

  /** Treats timers as {@code shutdown} would, but goes on accepting tasks. */
  void windDown() {
    windingDown = true;
    if (!getExecuteExistingDelayedTasksAfterShutdownPolicy()) {
      cancelTimersDueAfter(0);
    }
  }

  /** Also cancels those that would only find their repeats ended. Returns the count of the rest. */
  int cancelTimersDueAfter(long millis) {
    int cancelled = 0;
    for (Object queued : getQueue().toArray()) {
      if (queued instanceof Timer<?> timer) {
        if (timer.hasEnded()) {
          timer.cancel(false);
        } else if (timer.getDelay(MILLISECONDS) > millis && timer.cancel(false)) {
          cancelled++;
        }
      }
    }
    return cancelled;
  }

  /** Keeps a failure that Spring's error handler has seen from the uncaught-exception handler. */
  @Override
  @SuppressWarnings("FutureReturnValueIgnored")
  public void execute(Runnable task) {
    if (hasErrorHandler(requireNonNull(task, "task is null"))) {
      submit(task);
    } else {
      super.execute(task);
    }
  }

  private static boolean hasErrorHandler(Object task) {
    return task instanceof DelegatingErrorHandlingRunnable
        || task.getClass().getName().equals(ERROR_HANDLING_CALLABLE);
  }

  @Override
  protected <V extends @Nullable Object> RunnableScheduledFuture<V> decorateTask(
      Runnable body, RunnableScheduledFuture<V> timer) {
    // Spring runs a cron task as a chain of single timers. Its body is the future of that chain.
    boolean repeats = timer.isPeriodic() || body instanceof ScheduledFuture;
    return new Timer<>(timer, repeats, hasErrorHandler(body));
  }

  @Override
  protected <V extends @Nullable Object> RunnableScheduledFuture<V> decorateTask(
      Callable<V> body, RunnableScheduledFuture<V> timer) {
    return new Timer<>(timer, /* repeats= */ false, hasErrorHandler(body));
  }

  private final class Timer<V extends @Nullable Object> extends DecoratedFuture<V>
      implements RunnableScheduledFuture<V> {
    private final RunnableScheduledFuture<V> timer;
    private final boolean repeats;
    private final boolean handlesFailure;

    Timer(RunnableScheduledFuture<V> timer, boolean repeats, boolean handlesFailure) {
      super(timer, decorator.decorate(timer));
      this.timer = timer;
      this.repeats = repeats;
      this.handlesFailure = handlesFailure;
    }

    boolean hasEnded() {
      return repeats && windingDown && !getContinueExistingPeriodicTasksAfterShutdownPolicy();
    }

    @Override
    public void run() {
      if (hasEnded()) {
        cancel(false);
      } else {
        super.run();
        if (handlesFailure && isDone() && !isCancelled()) {
          readOutcome();
        }
      }
    }

    /** A failure that nobody read would be logged a second time. */
    private void readOutcome() {
      try {
        timer.get();
      } catch (ExecutionException handled) {
        // The error handler has seen it.
      } catch (InterruptedException interrupt) {
        Thread.currentThread().interrupt();
      }
    }

    @Override
    public boolean isPeriodic() {
      return timer.isPeriodic();
    }

    @Override
    public long getDelay(TimeUnit unit) {
      return timer.getDelay(unit);
    }

    @Override
    public int compareTo(Delayed other) {
      return timer.compareTo(other instanceof Timer<?> decorated ? decorated.timer : other);
    }
  }
}
