package dev.bobbin.internal.observe;

import dev.bobbin.ThreadPool;
import dev.bobbin.internal.dispatch.Dispatcher;
import dev.bobbin.internal.futures.NestedRuns;
import dev.bobbin.internal.retry.Alarms;
import dev.bobbin.internal.support.Reporter;
import dev.bobbin.internal.workers.Worker;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** See {@link ThreadPool#warnOfLongTasks}. */
final class LongTaskWarning extends Warning {
  private final NestedRuns nestedRuns;
  private final TaskNamer namer;
  private final Map<Thread, Run> runs = new ConcurrentHashMap<>();

  /** A task that a thread is running. Tasks nested inside it count as part of it. */
  private static final class Run {
    final Runnable task;
    final long start;

    /** Set if the task started before this warning did, so that its end will not be reported. */
    @Nullable Worker foundOn;

    boolean counted;
    boolean logged;

    Run(Runnable task, long start) {
      this.task = task;
      this.start = start;
    }
  }

  LongTaskWarning(
      Dispatcher dispatcher,
      Alarms alarms,
      long limitNanos,
      NestedRuns nestedRuns,
      TaskNamer namer) {
    super(dispatcher, alarms, limitNanos);
    this.nestedRuns = nestedRuns;
    this.namer = namer;
  }

  @Override
  void begin() {
    dispatcher.workers().byThread().forEach(this::adopt);
    super.begin();
  }

  private void adopt(Thread thread, Worker worker) {
    Runnable task = worker.currentTask();
    if (task != null) {
      Run run = new Run(task, alarms.now());
      run.foundOn = worker;
      runs.putIfAbsent(thread, run);
    }
  }

  @Override
  public void taskStarted(ThreadPool source, Runnable task, long waitNanos) {
    if (nestedRuns.depth() == 0) {
      runs.put(Thread.currentThread(), new Run(task, alarms.now()));
    }
    super.taskStarted(source, task, waitNanos);
  }

  @Override
  public void taskEnded(
      ThreadPool source,
      Runnable task,
      long waitNanos,
      long runNanos,
      @Nullable Throwable failure) {
    if (nestedRuns.depth() == 0) {
      runs.remove(Thread.currentThread());
    }
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  void check(long now) {
    runs.forEach((thread, run) -> {
      if (run.foundOn != null && run.foundOn.currentTask() != run.task) {
        runs.remove(thread, run);
      } else if (!run.logged && now - run.start >= limitNanos) {
        report(thread, run, now);
      }
    });
  }

  /** Logs a long task. If the log is throttled, a later check tries again while the task runs. */
  private void report(Thread thread, Run run, long now) {
    if (!run.counted || !log.isQuietAt(now)) {
      run.counted = true;
      run.logged = log.warn(now, () -> describe(thread, run.task, now - run.start), null);
    }
  }

  private String describe(Thread thread, Runnable task, long nanos) {
    return "has been running %s for %s, on thread %s:%s"
        .formatted(
            Reporter.quote(namer.namesOf(List.of(task)).get(0)),
            Duration.ofNanos(nanos).truncatedTo(ChronoUnit.MILLIS),
            Reporter.quote(thread.getName()),
            Reporter.lines(Arrays.asList(thread.getStackTrace())));
  }
}
