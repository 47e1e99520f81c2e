package dev.bobbin.internal.lifecycle;

import dev.bobbin.internal.dispatch.NumberedTask;
import dev.bobbin.internal.dispatch.PoolTask;
import dev.bobbin.internal.futures.Futures;
import dev.bobbin.internal.futures.TaskFuture;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Records what becomes of each task while a pool is being stopped. */
public final class StopLog {
  private final LongAdder finished = new LongAdder();
  private volatile boolean pastDeadline;

  // Guarded by this object's monitor.
  private final List<Throwable> failed = new ArrayList<>();
  private final List<Runnable> cancelled = new ArrayList<>();
  private final List<Runnable> handedBack = new ArrayList<>();

  /** The futures recorded so far, as both a worker and a canceller may report the same one. */
  private final Set<Runnable> recorded = Collections.newSetFromMap(new IdentityHashMap<>());

  /** Tasks recorded as cancelled at the deadline, which must not be recorded again on return. */
  private final Set<Running> cutShort = new HashSet<>();

  private boolean ranOutOfTime;

  record Running(Thread thread, Runnable task) {}

  /** See {@code StopReport}. */
  public record Outcome(
      boolean inTime,
      long finished,
      List<Throwable> failed,
      List<Runnable> cancelled,
      List<Runnable> handedBack,
      Map<Thread, List<StackTraceElement>> stuck,
      Map<Thread, String> namesOfStuck) {}

  StopLog() {}

  /** Records a task that a worker is done with, or that has been ended from outside. */
  void ended(Runnable queued, @Nullable Throwable thrown) {
    if (hasPlainlySucceeded(queued) && !pastDeadline) {
      finished.increment();
      return;
    }
    Runnable task = Futures.innermost(queued);
    boolean toBeRetried =
        isUnfinished(task) || (task instanceof RunnableScheduledFuture && isUnfinished(queued));
    Throwable failure = thrown == null ? Futures.failureInside(queued) : thrown;
    synchronized (this) {
      if (cutShort.remove(new Running(Thread.currentThread(), queued)) || toBeRetried) {
        return;
      }
      if (isCancelled(queued) || isCancelled(task)) {
        cancelled(task);
      } else if (failure == null) {
        finished.increment();
      } else if (isFirstReport(task)) {
        failed.add(failure);
      }
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private static boolean hasPlainlySucceeded(Runnable queued) {
    return queued instanceof PoolTask<?> task && task.hasSucceeded() && task.carried() == task;
  }

  private static boolean isUnfinished(Runnable task) {
    return task instanceof NumberedTask<?> future && !future.isDone();
  }

  private static boolean isCancelled(Runnable task) {
    return task instanceof Future<?> future && future.isCancelled();
  }

  private boolean isFirstReport(Runnable task) {
    return !(task instanceof Future) || recorded.add(task);
  }

  synchronized void cancelled(Runnable task) {
    if (isFirstReport(task)) {
      cancelled.add(task);
    }
  }

  synchronized void handedBack(Runnable task) {
    handedBack.add(task);
  }

  synchronized void ranOutOfTime() {
    ranOutOfTime = true;
  }

  /** Records as cancelled, and returns, the tasks that are running and have not ended. */
  List<Running> cutShort(Supplier<List<Running>> allRunning) {
    pastDeadline = true;
    // Under the monitor, so that no worker records its task's end between the listing and here.
    synchronized (this) {
      List<Running> running = allRunning.get();
      running.removeIf(
          each -> Futures.innermost(each.task) instanceof Future<?> own && own.isDone());
      ranOutOfTime |= !running.isEmpty();
      running.stream()
          .filter(cutShort::add)
          .forEach(each -> cancelled(Futures.innermost(each.task)));
      return running;
    }
  }

  synchronized Outcome outcome(List<Running> stillRunning) {
    Map<Thread, List<StackTraceElement>> stuck = new HashMap<>();
    stillRunning.forEach(
        each -> stuck.computeIfAbsent(each.thread, thread -> List.of(thread.getStackTrace())));
    Map<Thread, String> names = new HashMap<>();
    for (Running each : stillRunning) {
      if (each.task instanceof TaskFuture<?> future && future.name() != null) {
        names.put(each.thread, future.name());
      }
    }
    return new Outcome(
        !ranOutOfTime && stuck.isEmpty(),
        finished.sum(),
        List.copyOf(failed),
        List.copyOf(cancelled),
        List.copyOf(handedBack),
        Map.copyOf(stuck),
        Map.copyOf(names));
  }
}
