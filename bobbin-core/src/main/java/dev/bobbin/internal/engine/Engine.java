package dev.bobbin.internal.engine;

import dev.bobbin.internal.futures.Futures;
import dev.bobbin.internal.support.Counts;
import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.support.Reporter;
import dev.bobbin.internal.support.Throttle;
import dev.bobbin.internal.workers.Backlog;
import dev.bobbin.internal.workers.Crew;
import dev.bobbin.internal.workers.Hooks;
import dev.bobbin.internal.workers.Limits;
import dev.bobbin.internal.workers.RunState;
import dev.bobbin.internal.workers.StartFailure;
import dev.bobbin.internal.workers.Watcher;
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
 * A crew and its queue. What does not depend on the kind of queue is here; the two subclasses say
 * how a task is admitted and how a worker waits for one.
 */
public abstract sealed class Engine implements Backlog permits OwnQueueEngine, UserQueueEngine {
  final Crew crew;
  final Reporter reporter;
  final Counts counts = new Counts();
  final Turnstile turnstile = new Turnstile();
  private final Throttle droppedStages;

  /** Keeps a run of failed starts to one line in the log. */
  private volatile boolean startsAreFailing;

  Engine(Limits limits, ThreadFactory threadFactory, Hooks hooks, Reporter reporter) {
    this.crew = new Crew(this, limits, threadFactory, hooks, reporter);
    this.reporter = reporter;
    this.droppedStages = new Throttle(reporter);
  }

  public final Crew crew() {
    return crew;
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
    boolean accepted = turnstile.pass(nanos, deadline -> offerFromTurnstile(task, deadline));
    // Out of the line, as a monitor may need a lock that the next in line holds.
    return booked(task, accepted);
  }

  /** Waits for room on behalf of the first blocked submitter, until shutdown at the latest. */
  abstract boolean offerFromTurnstile(Runnable task, Deadline deadline) throws InterruptedException;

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
  public abstract OwnQueueEngine requireOwnQueue(String feature);

  /** Whether any queued task is wanted, even one that a worker is there for. */
  public abstract boolean isQueued(Predicate<Runnable> wanted);

  /** Has a task that is added to Bobbin's {@link #queue()} pass through {@code enclose}. */
  public void encloseOffers(UnaryOperator<Runnable> enclose) {}

  /** Keeps workers from the queue until it is drained, where the kind of queue allows that. */
  public void holdBack() {}

  /** Call this for a task that is taken out of {@link #queue()}. */
  public void noteRemoval(Runnable task) {}

  /** Ends a pause, if there is one. */
  public void resume() {}

  /**
   * Accepts a task and drops the oldest that waits. Returns false if there is none to drop.
   *
   * @param spareStages whether to pass over tasks that are not {@link Futures#isDroppable}
   */
  abstract boolean offerInPlaceOfOldest(Runnable task, boolean spareStages);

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
  public final void watch(@Nullable Watcher watcher) {
    if ((watcher == null) != (crew.watcher() == null)) {
      stampTasks(watcher != null);
    }
    crew.setWatcher(watcher);
  }

  /** Tells the watcher of a task if it was accepted, and returns whether it was. */
  public final boolean booked(Runnable task, boolean accepted) {
    try {
      Watcher watcher = accepted ? crew.watcher() : null;
      if (watcher != null) {
        watcher.accepted(task);
      }
    } catch (StackOverflowError overflow) {
      // The task is in, and its submitter must learn of that.
    }
    return accepted;
  }

  /** Books a task that is left to its submitter. */
  public final void tellRefused(Runnable task) {
    counts.refused.incrementAndGet();
    Watcher watcher = crew.watcher();
    if (watcher != null) {
      watcher.refused(task);
    }
  }

  @Override
  public final void drop(@Nullable Runnable task) {
    if (task != null) {
      dropQuietly(task);
      if (!Futures.isDroppable(task)) {
        warnOfDroppedStage();
      }
    }
  }

  /** Like {@link #drop}, for a caller that reports the stages among its tasks by itself. */
  public final void dropQuietly(Runnable task) {
    Futures.drop(task, counts.dropped, reporter);
  }

  private void warnOfDroppedStage() {
    droppedStages.warn(
        System.nanoTime(),
        () -> "dropped a CompletableFuture stage, whose future may never complete",
        null);
  }

  /** Changes the limits, and gives what is queued or blocked the benefit at once. */
  public final void changeLimits(UnaryOperator<Limits> change) {
    crew.changeLimits(change);
    serveBacklog();
    turnstile.signalRoom();
  }

  /** Starts an idle core thread if one is missing. */
  public final boolean prestart() {
    try {
      return start(null, threads -> threads < crew.limits().core());
    } catch (StartFailure failure) {
      if (failure.getCause() == null) {
        return false;
      }
      throw new IllegalStateException(
          reporter.say("could not start a thread: " + failure.reason()), failure.getCause());
    }
  }

  /** Removes the cancelled futures that wait. Returns whether there were any. */
  public final boolean purge() {
    return queue()
        .removeIf(
            task -> {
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
      return start(null, threads -> threads < crew.limits().ceiling());
    } catch (StartFailure failure) {
      warnOf(failure);
      return false;
    }
  }

  /** The first half of {@link #shutdown}: tasks accepted earlier can still be queued. */
  public final void refuseNewTasks() {
    crew.drain();
    turnstile.signalRoom();
  }

  public final void shutdown() {
    refuseNewTasks();
    resume();
    closeWhenFinished();
    if (crew.size() == 0) {
      // Tasks put straight into a user's queue have not started a thread.
      serveBacklog();
    }
    crew.tryTerminate();
  }

  /** After {@link #refuseNewTasks}: takes every queued task, and leaves the running ones alone. */
  public final List<Runnable> takeBacklog() {
    crew.takeFollowUps(false);
    closeQueue();
    return drainQueue();
  }

  public final List<Runnable> shutdownNow() {
    List<Runnable> unstarted = crew.stop(this::closeQueue, this::drainQueue);
    turnstile.signalRoom();
    crew.tryTerminate();
    return unstarted;
  }

  /** Returns the pool's name and load, in the words that the JDK uses. */
  public final String describe(int queued) {
    boolean ended = crew.state() == RunState.TERMINATED;
    String state = !crew.isShutdown() ? "Running" : ended ? "Terminated" : "Shutting down";
    return reporter.say(
        "[%s, pool size = %s, active threads = %s, queued tasks = %s, completed tasks = %s]"
            .formatted(state, crew.size(), activeCount(), queued, completedCount()));
  }

  /**
   * Says why a task has just found no room. Tasks may have ended since, so this gives the limits
   * that it met and not the load at this moment.
   */
  final String describeFull() {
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
    int threads = startsAreFailing ? crew.size() : crew.limits().ceiling();
    String busy = ", " + threads + "/" + threads + " threads busy";
    return threads < crew.limits().ceiling() ? busy + ", and no more would start" : busy;
  }

  public final RejectedExecutionException shutDownRefusal() {
    return reporter.refusal("it is shut down.", null);
  }

  final boolean start(@Nullable Runnable firstTask, IntPredicate wanted) throws StartFailure {
    boolean started = crew.tryStart(firstTask, wanted);
    if (started) {
      startsAreFailing = false;
    }
    return started;
  }

  /**
   * Call this if a thread did not start for a task that was just queued. Takes the task back if the
   * pool has no thread, and returns whether it did.
   */
  final boolean withdrawIfUnserved(Runnable task, Throwable failure) {
    if (crew.size() == 0 && withdraw(task)) {
      return true;
    }
    warnOf(failure);
    return false;
  }

  /** Tries once more for the sake of others' tasks, and returns the refusal of the caller's. */
  final RejectedExecutionException noThread(Throwable thrown) {
    serveBacklog();
    crew.tryTerminate();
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
          "could not start a thread, and goes on with " + crew.size() + ": " + failure.reason(),
          failure.getCause());
    } catch (OutOfMemoryError heapFull) {
      // The caller's task is accepted, and must not seem refused for want of a log line.
    }
  }

  final void serveBacklog() {
    try {
      startThreadsForBacklog();
    } catch (Throwable failure) {
      warnOf(failure);
    }
  }
}
