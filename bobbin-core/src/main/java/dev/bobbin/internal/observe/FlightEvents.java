package dev.bobbin.internal.observe;

import dev.bobbin.PoolStats;
import dev.bobbin.ThreadPool;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

/** The events for Java Flight Recorder. */
final class FlightEvents {
  private FlightEvents() {}

  /** So that the first event, which may come on a full stack, loads no class. */
  static void register() {
    FlightRecorder.register(Refusal.class);
    FlightRecorder.register(SlowTask.class);
    FlightRecorder.register(LongWait.class);
  }

  static void refusal(ThreadPool pool, Object task) {
    Refusal event = new Refusal();
    if (event.isEnabled()) {
      PoolStats stats = pool.stats();
      event.busyThreads = stats.busyThreads();
      event.queueSize = stats.queueSize();
      event.describe(pool.name(), task);
      event.commit();
    }
  }

  static void slowTask(String pool, Object task, long nanos) {
    SlowTask event = new SlowTask();
    if (event.isEnabled()) {
      event.runTime = nanos;
      event.describe(pool, task);
      event.commit();
    }
  }

  static void longWait(String pool, Object task, long nanos) {
    LongWait event = new LongWait();
    if (event.isEnabled()) {
      event.waitTime = nanos;
      event.describe(pool, task);
      event.commit();
    }
  }

  @Category("Bobbin")
  abstract static class TaskEvent extends Event {
    @Label("Pool")
    @Nullable String pool;

    @Label("Task")
    @Nullable String task;

    final void describe(String poolName, Object subject) {
      pool = poolName;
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
