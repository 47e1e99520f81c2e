package dev.bobbin;

import dev.bobbin.internal.support.Reporter;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What became of a pool's tasks between the start of {@link ThreadPool#stop} and its return. */
public final class StopReport {
  private final String pool;
  private final boolean inTime;
  private final long finished;
  private final List<Throwable> failed;
  private final List<Runnable> cancelled;
  private final List<Runnable> handedBack;
  private final Map<Thread, List<StackTraceElement>> stuck;

  StopReport(
      String pool,
      boolean inTime,
      long finished,
      List<Throwable> failed,
      List<Runnable> cancelled,
      List<Runnable> handedBack,
      Map<Thread, List<StackTraceElement>> stuck) {
    this.pool = pool;
    this.inTime = inTime;
    this.finished = finished;
    this.failed = List.copyOf(failed);
    this.cancelled = List.copyOf(cancelled);
    this.handedBack = List.copyOf(handedBack);
    this.stuck = Map.copyOf(stuck);
  }

  /** Returns the name of the pool. */
  public String pool() {
    return pool;
  }

  /** Whether the grace period was enough, so that no task had to be cut short at its end. */
  public boolean endedInTime() {
    return inTime;
  }

  /** Returns how many tasks succeeded. */
  public long finished() {
    return finished;
  }

  /** Returns what each task that failed threw. */
  public List<Throwable> failed() {
    return failed;
  }

  /** Returns the tasks and timers that were cancelled, dropped or interrupted, as submitted. */
  public List<Runnable> cancelled() {
    return cancelled;
  }

  /**
   * Returns the queued stages of {@code CompletableFuture}s. Cancelling one would not complete its
   * future, so they are untouched, for you to run.
   */
  public List<Runnable> handedBack() {
    return handedBack;
  }

  /** Returns the threads that were still in a task after their interrupt, each with its stack. */
  public Map<Thread, List<StackTraceElement>> stuck() {
    return stuck;
  }

  /** Returns one line of counts, and then the stack of each stuck thread. */
  @Override
  public String toString() {
    return new Reporter(pool).say(summary(""));
  }

  /** The remark follows the counts. */
  String summary(String remark) {
    return "stopped: %s finished, %s failed, %s cancelled, %s handed back, %s stuck"
            .formatted(finished, failed.size(), cancelled.size(), handedBack.size(), stuck.size())
        + remark
        + stuck.entrySet().stream().map(StopReport::describe).collect(Collectors.joining());
  }

  private static String describe(Map.Entry<Thread, List<StackTraceElement>> thread) {
    return "\n" + Reporter.quote(thread.getKey().getName()) + Reporter.lines(thread.getValue());
  }
}
