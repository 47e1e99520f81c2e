package dev.bobbin;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.bobbin.internal.futures.Futures;
import dev.bobbin.internal.futures.TaskFuture;
import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.support.Reporter;
import dev.bobbin.internal.workers.Crew;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stops one pool within a grace period, and keeps the books for its {@link StopReport}. */
final class Stop {
  /** Ample for a task that heeds its interrupt to return, and short enough to count as prompt. */
  private static final long AFTER_INTERRUPT_NANOS = MILLISECONDS.toNanos(250);

  private final ThreadPool pool;
  private final Crew crew;

  private final LongAdder finished = new LongAdder();
  private volatile boolean pastDeadline;

  // Guarded by this object's monitor.
  private final List<Throwable> failed = new ArrayList<>();
  private final List<Runnable> cancelled = new ArrayList<>();
  private final List<Runnable> handedBack = new ArrayList<>();

  /** Futures whose end can be met more than once. */
  private final Set<Runnable> booked = Collections.newSetFromMap(new IdentityHashMap<>());

  /** The tasks that were booked at the deadline, and are not to be when their thread is done. */
  private final Set<Running> cutShort = new HashSet<>();

  private boolean ranOutOfTime;

  private record Running(Thread thread, Runnable task) {}

  Stop(ThreadPool pool) {
    this.pool = pool;
    this.crew = pool.engine.crew();
  }

  static long nanos(Duration grace) {
    if (Objects.requireNonNull(grace, "grace is null").isNegative()) {
      throw new IllegalArgumentException("grace: " + grace + " is negative");
    }
    return NANOSECONDS.convert(grace);
  }

  /** Waits until the pool ends. An interrupt drops the queue, as nobody could be handed it. */
  static void awaitForClose(ThreadPool pool) {
    boolean interrupted = false;
    while (!pool.isTerminated()) {
      try {
        pool.awaitTermination(Deadline.FOREVER, NANOSECONDS);
      } catch (InterruptedException interrupt) {
        interrupted = true;
        Reporter reporter = pool.engine.reporter();
        List<Runnable> tasks = pool.shutdownNow();
        tasks.forEach(pool.engine::dropQuietly);
        if (!tasks.isEmpty()) {
          long stages = tasks.stream().filter(task -> !Futures.isDroppable(task)).count();
          reporter.alert(
              "dropped " + tasks.size() + " tasks: close() was interrupted" + stranded(stages),
              null);
        }
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Returns a sentence about the stages that nobody is handed, to append to another. */
  static String stranded(long stages) {
    return stages == 0
        ? ""
        : ". It leaves %s CompletableFuture stages unrun, which will never complete"
            .formatted(stages);
  }

  StopReport run(Deadline deadline, boolean finishQueue) {
    if (!finishQueue) {
      pool.engine.holdBack();
    } else if (!crew.isShutdown()) {
      crew.takeFollowUps(true);
    }
    pool.cancelPendingTimers().forEach(timer -> ended(timer, null));
    if (!finishQueue) {
      drop(pool.engine.takeBacklog());
    }
    pool.shutdown();
    if (!awaitEnd(deadline.nanosLeft())) {
      // The queue first, or each interrupt would free a thread for a task about to be cancelled.
      dropLate(pool.engine.takeBacklog());
      cancelRunning();
      dropLate(pool.shutdownNow());
      boolean interrupted = Thread.interrupted();
      awaitEnd(AFTER_INTERRUPT_NANOS);
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
    return report();
  }

  /** Books a task that a worker is done with, or that has been ended from outside. */
  void ended(Runnable queued, @Nullable Throwable thrown) {
    if (queued instanceof PoolTask<?> usual && usual.hasSucceeded() && !pastDeadline) {
      finished.increment();
      return;
    }
    Runnable task = Futures.innermost(queued);
    // One that is not done will be retried.
    boolean toBeRetried = task instanceof ControlledTask<?> future && !future.isDone();
    Throwable failure = thrown == null ? Futures.failureInside(queued) : thrown;
    synchronized (this) {
      if (!cutShort.remove(new Running(Thread.currentThread(), queued)) && !toBeRetried) {
        book(task, failure, isCancelled(queued) || isCancelled(task));
      }
    }
  }

  private void book(Runnable task, @Nullable Throwable failure, boolean wasCancelled) {
    if (wasCancelled) {
      bookCancelled(task);
    } else if (failure != null) {
      if (!(task instanceof Future) || booked.add(task)) {
        failed.add(failure);
      }
    } else if (!(task instanceof ControlledTask) || booked.add(task)) {
      // One that was retried at once may be met by two workers when it is done.
      finished.increment();
    }
  }

  private static boolean isCancelled(Runnable task) {
    return task instanceof Future<?> future && future.isCancelled();
  }

  private synchronized void bookCancelled(Runnable task) {
    if (!(task instanceof Future) || booked.add(task)) {
      cancelled.add(task);
    }
  }

  private void drop(List<Runnable> unstarted) {
    for (Runnable task : unstarted) {
      if (Futures.isDroppable(task)) {
        bookCancelled(Futures.innermost(task));
        pool.engine.drop(task);
      } else {
        synchronized (this) {
          handedBack.add(task);
        }
      }
    }
  }

  private void dropLate(List<Runnable> unstarted) {
    synchronized (this) {
      ranOutOfTime |= !unstarted.isEmpty();
    }
    drop(unstarted);
  }

  private void cancelRunning() {
    pastDeadline = true;
    List<Running> running;
    // A worker that has just ended its task needs this monitor to book it.
    synchronized (this) {
      running = running();
      running.removeIf(
          each -> Futures.innermost(each.task) instanceof Future<?> own && own.isDone());
      ranOutOfTime |= !running.isEmpty();
      running.stream()
          .filter(cutShort::add)
          .forEach(each -> bookCancelled(Futures.innermost(each.task)));
    }
    // Not the timer that carries an executed task: cancelled, it would keep a failure to itself.
    for (Running each : running) {
      Runnable task = Futures.innermost(each.task);
      if (task instanceof TaskFuture<?> own) {
        own.cancel(false);
      } else {
        Futures.drop(task, pool.engine.reporter());
      }
    }
  }

  private List<Running> running() {
    List<Running> running = new ArrayList<>();
    crew.workers()
        .forEach(
            (thread, worker) ->
                Stream.concat(
                        Stream.ofNullable(worker.currentTask()),
                        pool.futures.nestedRuns.tasksOf(thread).stream())
                    .forEach(task -> running.add(new Running(thread, task))));
    return running;
  }

  /** An interrupt ends the wait and stays set. */
  private boolean awaitEnd(long nanos) {
    try {
      return crew.awaitTermination(nanos, NANOSECONDS);
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  private synchronized StopReport report() {
    Map<Thread, List<StackTraceElement>> stuck = new HashMap<>();
    running()
        .forEach(
            each -> stuck.computeIfAbsent(each.thread, thread -> List.of(thread.getStackTrace())));
    boolean inTime = !ranOutOfTime && stuck.isEmpty();
    return new StopReport(
        pool.name(), inTime, finished.sum(), failed, cancelled, handedBack, stuck);
  }
}
