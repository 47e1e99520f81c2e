package dev.bobbin;

import dev.bobbin.internal.insight.TaskNames;
import dev.bobbin.internal.support.Reporter;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** See {@link ThreadPool#warnOfLongTasks}. */
final class LongTaskWarning extends Warning {
  private final Map<Thread, Run> runs = new ConcurrentHashMap<>();

  /** A task that a thread is running. What it runs inside that one counts as part of it. */
  private static final class Run {
    final Runnable task;
    final long start;
    boolean reported;

    Run(Runnable task, long start) {
      this.task = task;
      this.start = start;
    }
  }

  LongTaskWarning(ThreadPool pool, long limitNanos) {
    super(pool, limitNanos);
  }

  @Override
  public void taskStarted(ThreadPool source, Runnable task, long waitNanos) {
    runs.putIfAbsent(Thread.currentThread(), new Run(task, alarms.now()));
    super.taskStarted(source, task, waitNanos);
  }

  @Override
  public void taskEnded(
      ThreadPool source,
      Runnable task,
      long waitNanos,
      long runNanos,
      @Nullable Throwable failure) {
    Run run = runs.get(Thread.currentThread());
    if (run != null && run.task == task) {
      runs.remove(Thread.currentThread());
    }
  }

  @Override
  void look(long now) {
    runs.forEach(
        (thread, run) -> {
          if (!run.reported && now - run.start >= limitNanos) {
            run.reported = true;
            log.warn(now, () -> describe(thread, run.task, now - run.start), null);
          }
        });
  }

  private static String describe(Thread thread, Runnable task, long nanos) {
    return "has been running %s for %s, on thread %s:%s"
        .formatted(
            Reporter.quote(TaskNames.of(task)),
            Duration.ofNanos(nanos).truncatedTo(ChronoUnit.MILLIS),
            Reporter.quote(thread.getName()),
            Reporter.lines(Arrays.asList(thread.getStackTrace())));
  }
}
