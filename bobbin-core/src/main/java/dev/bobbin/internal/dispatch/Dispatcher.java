package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.futures.Futures;
import dev.bobbin.internal.support.Counts;
import dev.bobbin.internal.support.Reporter;
import dev.bobbin.internal.support.Throttle;
import dev.bobbin.internal.workers.Backlog;
import dev.bobbin.internal.workers.Hooks;
import dev.bobbin.internal.workers.Limits;
import dev.bobbin.internal.workers.RunState;
import dev.bobbin.internal.workers.StartFailure;
import dev.bobbin.internal.workers.TaskObserver;
import dev.bobbin.internal.workers.WorkerSet;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A pool's workers and their queue. What does not depend on the kind of queue is here; the two
 * subclasses say how a task is admitted and how a worker waits for one.
 */
public abstract sealed class Dispatcher implements Backlog
    permits OwnQueueDispatcher, UserQueueDispatcher {
  final WorkerSet workers;
  final Reporter reporter;
  final Counts counts = new Counts(this::completedCount);
  final WaitQueue blockedSubmitters = new WaitQueue();
  private final Throttle droppedStages;

  /** Keeps a run of failed starts to one line in the log. */
  private volatile boolean startsAreFailing;

  Dispatcher(Limits limits, ThreadFactory threadFactory, Hooks hooks, Reporter reporter) {
    this.workers = new WorkerSet(this, limits, threadFactory, hooks, reporter);
    this.reporter = reporter;
    this.droppedStages = new Throttle(reporter);
  }

  public final WorkerSet workers() {
    return workers;
  }

  public final Reporter reporter() {
    return reporter;
  }

  /**
   * Accepts a task, and sees that a thread will run it.
   *
   * @return false if the pool is full or shut down
   * @throws RejectedExecutionException if there is no thread and none starts
   */
  public abstract boolean offer(Runnable task);

  /** Like {@link #offer(Runnable)}, but waits for room, behind those who already wait. */
  public final boolean offer(Runnable task, long nanos) throws InterruptedException {
    boolean accepted = offerBlocking(task, nanos);
    // After the wait, as a monitor may need a lock that the next blocked submitter holds.
    return noteAccepted(task, accepted);
  }

  /** Waits for room, until shutdown at the latest. */
  abstract boolean offerBlocking(Runnable task, long nanos) throws InterruptedException;

  /** Returns the tasks that wait for a thread, as a live view. */
  public abstract BlockingQueue<Runnable> queue();

  /** Returns the bound on {@link #queue()}. */
  public abstract int capacity();

  /** Returns the number of workers that are running a task or are about to. */
  public abstract int activeCount();

  public abstract long completedCount();

  /** While tasks move on, it errs low. */
  public abstract long acceptedCount();

  /** Begins or ends noting when each task is queued. */
  abstract void stampTasks(boolean stamp);

  /** Refuses a feature that needs Bobbin's own queue, unless the pool has it. */
  public abstract OwnQueueDispatcher requireOwnQueue(String feature);

  /** Whether any queued task is wanted, even one that a worker is there for. */
  public abstract boolean isQueued(Predicate<Runnable> wanted);

  /** Has a task that is added to Bobbin's {@link #queue()} pass through {@code wrapper}. */
  public void wrapOffers(UnaryOperator<Runnable> wrapper) {}

  /** Call this before the pool makes a {@link PoolTask}. */
  public void expectFutures() {}

  /** Returns how many tasks wait for a key, a retry or their group's running limit. */
  public long countInGates() {
    return 0;
  }

  public boolean isPaused() {
    return false;
  }

  /** Keeps workers from the queue until it is drained, where the kind of queue allows that. */
  public void pauseForDrain() {}

  /** Call this for a task that is taken out of {@link #queue()}. */
  public void noteRemoval(Runnable task) {}

  /** Ends a pause, if there is one. */
  public void resume() {}

  /** Starts the threads that the queued tasks call for under the present limits. */
  abstract void startThreadsForBacklog() throws StartFailure;

  /** Sees that no offer succeeds from now on, and that idle workers learn of it. */
  abstract void closeQueue();

  /** Like {@link #closeQueue}, but not before the tasks that are in the pool can do without it. */
  abstract void closeWhenFinished();

  /** Takes every task that no worker has taken. */
  abstract List<Runnable> drainQueue();

  /** Takes back a task that was just queued. Returns false if a worker got it first. */
  abstract boolean withdraw(Runnable task);

  public final Counts counts() {
    return counts;
  }

  /** One caller at a time. */
  public final void observe(@Nullable TaskObserver observer) {
    if ((observer == null) != (workers.observer() == null)) {
      stampTasks(observer != null);
    }
    workers.setObserver(observer);
  }

  /** Tells the observer of a task if it was accepted, and returns whether it was. */
  public final boolean noteAccepted(Runnable task, boolean accepted) {
    TaskObserver observer = accepted ? workers.observer() : null;
    if (observer != null) {
      observer.accepted(task);
    }
    return accepted;
  }

  /** Counts a task that is left to its submitter, and that may not run at all. */
  public final void noteRefused(Runnable task) {
    counts.recent.refused(System.nanoTime());
    noteRunInCaller(task);
  }

  /** Counts a task that its submitter is to run as refused, though that is no sign of trouble. */
  public final void noteRunInCaller(Runnable task) {
    counts.refused.incrementAndGet();
    TaskObserver observer = workers.observer();
    if (observer != null) {
      observer.refused(task);
    }
  }

  @Override
  public final void drop(@Nullable Runnable task) {
    if (task != null) {
      dropQuietly(task);
      warnIfStage(task);
    }
  }

  /** Like {@link #drop}, for a caller that reports the stages among its tasks by itself. */
  public final void dropQuietly(Runnable task) {
    Futures.drop(task, counts.dropped, reporter);
  }

  /** Call this for a task that will never run. */
  public final void warnIfStage(Runnable task) {
    if (!Futures.isDroppable(task)) {
      droppedStages.warn(
          System.nanoTime(),
          () -> "dropped a CompletableFuture stage, whose future may never complete",
          null);
    }
  }

  /** Changes the limits, and gives what is queued or blocked the benefit at once. */
  public final void changeLimits(UnaryOperator<Limits> change) {
    workers.changeLimits(change);
    limitsChanged();
    startThreadsOrWarn();
    blockedSubmitters.signal();
  }

  void limitsChanged() {}

  /** Starts an idle core thread if one is missing. */
  public final boolean prestart() {
    try {
      return start(null, threads -> threads < workers.limits().core());
    } catch (StartFailure failure) {
      if (failure.getCause() == null) {
        return false;
      }
      throw new IllegalStateException(
          reporter.say("could not start a thread: " + failure.reason()), failure.getCause());
    }
  }

  public final int prestartAll() {
    int started = 0;
    while (prestart()) {
      started++;
    }
    return started;
  }

  /** Removes the cancelled futures that wait. Returns whether there were any. */
  public final boolean purge() {
    return queue()
        .removeIf(task -> {
          boolean cancelled = task instanceof Future<?> future && future.isCancelled();
          if (cancelled) {
            noteRemoval(task);
          }
          return cancelled;
        });
  }

  /** Starts a thread if there is none, or else throws a refusal. */
  public final void ensureOneThread() {
    try {
      start(null, threads -> threads == 0);
    } catch (StartFailure failure) {
      throw noThread(failure);
    }
  }

  /** Starts a thread beyond those that the growth order calls for, if the maximum allows one. */
  public final boolean startSpareThread() {
    try {
      return start(null, threads -> threads < workers.limits().ceiling());
    } catch (StartFailure failure) {
      warnOf(failure);
      return false;
    }
  }

  /** The first half of {@link #shutdown}: tasks accepted earlier can still be queued. */
  public final void refuseNewTasks() {
    workers.drain();
    blockedSubmitters.signal();
  }

  public final void shutdown() {
    refuseNewTasks();
    resume();
    closeWhenFinished();
    if (workers.size() == 0) {
      // Tasks put straight into a user's queue have not started a thread.
      startThreadsOrWarn();
    }
    workers.tryTerminate();
  }

  /** After {@link #refuseNewTasks}: takes every queued task, and leaves the running ones alone. */
  public final List<Runnable> takeBacklog() {
    workers.takeFollowUps(false);
    closeQueue();
    return drainQueue();
  }

  public final List<Runnable> shutdownNow() {
    List<Runnable> unstarted = workers.stop(this::closeQueue, this::drainQueue);
    blockedSubmitters.signal();
    workers.tryTerminate();
    return unstarted;
  }

  /** Returns the pool's name and load, in the words that the JDK uses. */
  public final String describe(int queued) {
    boolean ended = workers.state() == RunState.TERMINATED;
    String state = !workers.isShutdown() ? "Running" : ended ? "Terminated" : "Shutting down";
    return reporter.say(
        "[%s, pool size = %s, active threads = %s, queued tasks = %s, completed tasks = %s]"
            .formatted(state, workers.size(), activeCount(), queued, completedCount()));
  }

  /**
   * Says why a task has just found no room. Tasks may have ended since, so this gives the limits
   * that it met and not the load at this moment.
   */
  public final String describeFull() {
    int capacity = capacity();
    // Not formatted(), which would cost as much as the exception does ({@code way-abort}).
    return "queue full ("
        + Math.max(queue().size(), capacity)
        + "/"
        + capacity
        + ")"
        + whyNoThread();
  }

  /** Returns why no thread could take that task, as the end of a sentence. */
  String whyNoThread() {
    int threads = startsAreFailing ? workers.size() : workers.limits().ceiling();
    String busy = ", " + threads + "/" + threads + " threads busy";
    return threads < workers.limits().ceiling() ? busy + ", and no more would start" : busy;
  }

  public final RejectedExecutionException shutDownRefusal() {
    return reporter.refusal("it is shut down.", null);
  }

  final boolean start(@Nullable Runnable firstTask, IntPredicate wanted) throws StartFailure {
    boolean started = workers.tryStart(firstTask, wanted);
    if (started) {
      startsAreFailing = false;
    }
    return started;
  }

  /**
   * Call this if a thread did not start for a task that was just queued. Takes the task back if the
   * pool has no thread, and returns whether it did.
   */
  final boolean withdrawIfNoThread(Runnable task, Throwable failure) {
    if (workers.size() == 0 && withdraw(task)) {
      return true;
    }
    warnOf(failure);
    return false;
  }

  /** Tries once more for the sake of others' tasks, and returns the refusal of the caller's. */
  final RejectedExecutionException noThread(Throwable thrown) {
    startThreadsOrWarn();
    workers.tryTerminate();
    StartFailure failure = StartFailure.of(thrown);
    return reporter.refusal(
        "it has no thread and could not start one: " + failure.reason(), failure.getCause());
  }

  final void warnOf(Throwable thrown) {
    // With the stack that full, a logger could break for good. The next task tries again.
    if (startsAreFailing || thrown instanceof StackOverflowError) {
      return;
    }
    try {
      StartFailure failure = StartFailure.of(thrown);
      startsAreFailing = true;
      reporter.warn(
          "could not start a thread, and goes on with " + workers.size() + ": " + failure.reason(),
          failure.getCause());
    } catch (OutOfMemoryError heapFull) {
      // The caller's task is accepted, and must not seem refused for want of a log line.
    }
  }

  final void startThreadsOrWarn() {
    try {
      startThreadsForBacklog();
    } catch (Throwable failure) {
      warnOf(failure);
    }
  }
}
