package dev.bobbin;

import dev.bobbin.internal.futures.TaskFuture;
import dev.bobbin.internal.lifecycle.StopLog;
import dev.bobbin.internal.support.Reporter;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What became of a pool's tasks between the start of {@link ThreadPool#stop} and its return. */
public final class StopReport {
  private static final int MOST_NAMES = 10;

  private final String pool;
  private final StopLog.Outcome outcome;

  StopReport(String pool, StopLog.Outcome outcome) {
    this.pool = pool;
    this.outcome = outcome;
  }

  /** Returns the name of the pool. */
  public String pool() {
    return pool;
  }

  /** Whether the grace period was enough, so that no task had to be cut short at its end. */
  public boolean endedInTime() {
    return outcome.inTime();
  }

  /** Returns how many tasks succeeded. */
  public long finished() {
    return outcome.finished();
  }

  /** Returns what each task that failed threw. */
  public List<Throwable> failed() {
    return outcome.failed();
  }

  /** Returns the tasks and timers that were cancelled, dropped or interrupted, as submitted. */
  public List<Runnable> cancelled() {
    return outcome.cancelled();
  }

  /**
   * Returns the queued stages of {@code CompletableFuture}s. Cancelling one would not complete its
   * future, so they are untouched, for you to run.
   */
  public List<Runnable> handedBack() {
    return outcome.handedBack();
  }

  /** Returns the threads that were still in a task after their interrupt, each with its stack. */
  public Map<Thread, List<StackTraceElement>> stuck() {
    return outcome.stuck();
  }

  /**
   * Returns one line of counts, the names of some cancelled tasks, and the stack of each stuck
   * thread.
   */
  @Override
  public String toString() {
    return new Reporter(pool).say(summary(""));
  }

  /** Like {@link #toString}, without the pool's name and with {@code remark} after the counts. */
  String summary(String remark) {
    return "stopped: %s finished, %s failed, %s cancelled, %s handed back, %s stuck"
            .formatted(
                finished(),
                failed().size(),
                cancelled().size(),
                handedBack().size(),
                stuck().size())
        + remark
        + namesOfCancelled()
        + stuck().entrySet().stream().map(this::describe).collect(Collectors.joining());
  }

  private String namesOfCancelled() {
    List<String> names =
        cancelled().stream()
            .flatMap(
                task -> Stream.ofNullable(task instanceof TaskFuture<?> own ? own.name() : null))
            .toList();
    return names.isEmpty() ? "" : "\nCancelled: " + Reporter.quoteSome(names, MOST_NAMES);
  }

  private String describe(Map.Entry<Thread, List<StackTraceElement>> thread) {
    String task = outcome.namesOfStuck().get(thread.getKey());
    return "\n"
        + Reporter.quote(thread.getKey().getName())
        + (task == null ? "" : ", in task " + Reporter.quote(task))
        + Reporter.lines(thread.getValue());
  }
}
