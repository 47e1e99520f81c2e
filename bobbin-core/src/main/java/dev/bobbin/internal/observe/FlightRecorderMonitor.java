package dev.bobbin.internal.observe;

import dev.bobbin.PoolMonitor;
import dev.bobbin.PoolStats;
import dev.bobbin.ThreadPool;
import dev.bobbin.internal.futures.Wrapper;
import dev.bobbin.internal.support.Durations;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

/** See {@link PoolMonitor#flightRecorder}. */
@SuppressWarnings("ThreadLocalUsage") // Two monitors on one pool must not share it.
public final class FlightRecorderMonitor implements PoolMonitor {
  /** Each thread's running bodies, innermost first. A future clears its own when it ends. */
  private final ThreadLocal<Deque<Object>> bodies = ThreadLocal.withInitial(ArrayDeque::new);

  private final long slowRunNanos;
  private final long longWaitNanos;

  public FlightRecorderMonitor(Duration slowRun, Duration longWait) {
    slowRunNanos = Durations.positiveNanos("slowRun", slowRun);
    longWaitNanos = Durations.positiveNanos("longWait", longWait);
    // Now, so that the first event, which may come on a full stack, loads no class.
    FlightRecorder.register(Refusal.class);
    FlightRecorder.register(SlowTask.class);
    FlightRecorder.register(LongWait.class);
  }

  @Override
  public void taskRefused(ThreadPool pool, Runnable task) {
    Refusal event = new Refusal();
    if (event.isEnabled()) {
      PoolStats stats = pool.stats();
      event.busyThreads = stats.busyThreads();
      event.queueSize = stats.queueSize();
      event.describe(pool, task);
      event.commit();
    }
  }

  @Override
  public void taskStarted(ThreadPool pool, Runnable task, long waitNanos) {
    bodies.get().push(Wrapper.innermost(task));
    if (waitNanos >= longWaitNanos) {
      LongWait event = new LongWait();
      if (event.isEnabled()) {
        event.waitTime = waitNanos;
        event.describe(pool, task);
        event.commit();
      }
    }
  }

  @Override
  public void taskEnded(
      ThreadPool pool, Runnable task, long waitNanos, long runNanos, @Nullable Throwable failure) {
    Object body = Objects.requireNonNullElse(bodies.get().poll(), task);
    if (runNanos >= slowRunNanos) {
      SlowTask event = new SlowTask();
      if (event.isEnabled()) {
        event.runTime = runNanos;
        event.describe(pool, body);
        event.commit();
      }
    }
  }

  @Category("Bobbin")
  abstract static class TaskEvent extends Event {
    @Label("Pool")
    @Nullable String pool;

    @Label("Task")
    @Nullable String task;

    final void describe(ThreadPool source, Object subject) {
      pool = source.name();
      task = TaskNames.of(subject);
    }
  }

  @Name("dev.bobbin.Refusal")
  @Label("Task Refused")
  @Description("A pool left a task to its submitter")
  static final class Refusal extends TaskEvent {
    @Label("Busy Threads")
    int busyThreads;

    @Label("Queue Size")
    int queueSize;
  }

  @Name("dev.bobbin.SlowTask")
  @Label("Slow Task")
  @Description("A task has ended after a long run")
  @StackTrace(false)
  static final class SlowTask extends TaskEvent {
    @Label("Run Time")
    @Timespan
    long runTime;
  }

  @Name("dev.bobbin.LongWait")
  @Label("Long Wait")
  @Description("A task has started after a long time in the queue")
  @StackTrace(false)
  static final class LongWait extends TaskEvent {
    @Label("Wait Time")
    @Timespan
    long waitTime;
  }
}
