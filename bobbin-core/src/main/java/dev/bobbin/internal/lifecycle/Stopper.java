package dev.bobbin.internal.lifecycle;

import dev.bobbin.internal.dispatch.Dispatcher;
import dev.bobbin.internal.dispatch.NumberedTask;
import dev.bobbin.internal.dispatch.TaskEndListener;
import dev.bobbin.internal.futures.FutureScope;
import dev.bobbin.internal.futures.Futures;
import dev.bobbin.internal.futures.TaskFuture;
import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.workers.WorkerSet;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Ends one pool within a grace period, or waits for its end. */
public final class Stopper {
  /** Ample for a task that heeds its interrupt to return, and short enough to count as prompt. */
  private static final long AFTER_GRACE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  /** How often a task that is stopping its own pool checks whether the others are done. */
  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  private final Dispatcher dispatcher;
  private final WorkerSet workers;
  private final FutureScope scope;

  /** Callers that overlap share one. Written under this object's monitor. */
  private volatile @Nullable StopLog log;

  private int callers;

  public Stopper(Dispatcher dispatcher, FutureScope scope) {
    this.dispatcher = dispatcher;
    this.workers = dispatcher.workers();
    this.scope = scope;
  }

  /** See {@link TaskEndListener}. */
  public void taskEnded(Runnable task, @Nullable Throwable failure) {
    StopLog current = log;
    if (current != null) {
      current.ended(task, failure);
    }
  }

  /**
   * Waits until the pool ends. An interrupt drops the queued tasks, as {@code close} cannot return
   * them.
   */
  public void awaitForClose(ExecutorService pool) {
    boolean interrupted = false;
    while (!pool.isTerminated()) {
      try {
        pool.awaitTermination(Deadline.FOREVER, TimeUnit.NANOSECONDS);
      } catch (InterruptedException interrupt) {
        interrupted = true;
        List<Runnable> tasks = pool.shutdownNow();
        tasks.forEach(dispatcher::dropQuietly);
        if (!tasks.isEmpty()) {
          long stages = tasks.stream().filter(task -> !Futures.isDroppable(task)).count();
          String what = "dropped " + tasks.size() + " tasks: close() was interrupted";
          dispatcher.reporter().alert(what + strandedStages(stages), null);
        }
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Returns a sentence to append to a log message if stages were left unrun, or else "". */
  public static String strandedStages(long stages) {
    return stages == 0
        ? ""
        : ". It leaves %s CompletableFuture stages unrun, which will never complete"
            .formatted(stages);
  }

  /**
   * Stops the pool.
   *
   * @param refuseNewTasks makes the pool refuse new tasks, and returns the timers that it cancels
   * @param finishQueue whether queued tasks may run in the grace period
   */
  public StopLog.Outcome stop(
      ExecutorService pool,
      Supplier<List<Runnable>> refuseNewTasks,
      Deadline deadline,
      boolean finishQueue) {
    StopLog current = openLog();
    try {
      if (!finishQueue) {
        dispatcher.pauseForDrain();
      } else if (!workers.isShutdown()) {
        workers.takeFollowUps(true);
      }
      LateCallbacks late = new LateCallbacks(scope.callbacks);
      late.start(
          scope.callbacks.defer(
              () -> refuseNewTasks.get().forEach(timer -> current.ended(timer, null))),
          () -> {});
      if (!finishQueue) {
        late.start(scope.callbacks.defer(() -> drop(dispatcher.takeBacklog(), current)), () -> {});
      }
      pool.shutdown();
      boolean inTime = awaitOtherTasks(deadline);
      // The callbacks may also use what is left of the grace period.
      long left = inTime ? Math.max(0, Math.min(deadline.nanosLeft(), Long.MAX_VALUE / 2)) : 0;
      Deadline last = Deadline.after(left + AFTER_GRACE_NANOS);
      boolean interrupted = Thread.interrupted();
      if (!inTime) {
        cutShort(pool, current, late);
        awaitOtherTasks(last);
      }
      late.await(last);
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
      return current.outcome(running());
    } finally {
      closeLog();
    }
  }

  private synchronized StopLog openLog() {
    StopLog current = log == null ? new StopLog() : log;
    log = current;
    callers++;
    return current;
  }

  private synchronized void closeLog() {
    if (--callers == 0) {
      log = null;
    }
  }

  /** Ends every future at once, and leaves their callbacks to another thread. */
  private void cutShort(ExecutorService pool, StopLog current, LateCallbacks late) {
    // The queue first, or each interrupt would free a thread for a task about to be cancelled.
    List<Runnable> ofQueued =
        scope.callbacks.defer(() -> dropLate(dispatcher.takeBacklog(), current));
    List<Runnable> inOrder = scope.callbacks.defer(() -> cancelRunning(current));
    inOrder.addAll(ofQueued);
    inOrder.addAll(scope.callbacks.defer(() -> dropLate(pool.shutdownNow(), current)));
    if (workers.currentWorker() != null) {
      // shutdownNow() interrupted the caller too, which may have more pools to stop.
      Thread.interrupted();
    }
    // A worker may still be in the callbacks of a key's earlier task.
    late.start(inOrder, () -> awaitOtherTasks(Deadline.after(AFTER_GRACE_NANOS / 2)));
  }

  private void dropLate(List<Runnable> unstarted, StopLog current) {
    if (!unstarted.isEmpty()) {
      current.ranOutOfTime();
    }
    drop(unstarted, current);
  }

  private void drop(List<Runnable> unstarted, StopLog current) {
    for (Runnable task : unstarted) {
      if (Futures.isDroppable(task)) {
        current.cancelled(Futures.innermost(task));
        dispatcher.drop(task);
      } else {
        current.handedBack(task);
      }
    }
  }

  private void cancelRunning(StopLog current) {
    // Cancel the inner task and not a timer that carries it: a cancelled timer would swallow the
    // task's failure.
    for (StopLog.Running each : current.cutShort(this::running)) {
      Runnable task = Futures.innermost(each.task());
      if (task instanceof TaskFuture<?> own) {
        own.cancel(false);
      } else {
        Futures.drop(task, dispatcher.reporter());
      }
    }
  }

  /** Returns the running tasks, other than those on the calling thread. */
  private List<StopLog.Running> running() {
    List<StopLog.Running> running = new ArrayList<>();
    workers
        .byThread()
        .forEach((thread, worker) ->
            Stream.concat(
                    Stream.ofNullable(worker.currentTask()),
                    scope.nestedRuns.tasksOf(thread).stream())
                .forEach(task -> running.add(new StopLog.Running(thread, task))));
    running.removeIf(each -> each.thread().equals(Thread.currentThread()));
    return running;
  }

  /** Returns whether every task but the caller's has ended. An interrupt ends the wait. */
  private boolean awaitOtherTasks(Deadline deadline) {
    try {
      if (workers.currentWorker() == null) {
        return workers.awaitTermination(deadline.nanosLeft(), TimeUnit.NANOSECONDS);
      }
      while (othersCanProgress() && deadline.nanosLeft() > 0) {
        TimeUnit.NANOSECONDS.sleep(POLL_NANOS);
      }
      return dispatcher.queue().isEmpty() && dispatcher.activeCount() <= 1;
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  /** Whether the pool has a task that waits neither for the caller's thread nor for its key. */
  private boolean othersCanProgress() {
    // Asked twice, as a task may start while the queue is searched.
    return workers.limits().ceiling() > 1
        && (dispatcher.activeCount() > 1
            || dispatcher.isQueued(
                task -> !(task instanceof NumberedTask<?> own && own.waitsForCaller()))
            || dispatcher.activeCount() > 1);
  }
}
