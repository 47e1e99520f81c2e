package dev.bobbin.micrometer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.bobbin.PoolMonitor;
import dev.bobbin.ThreadPool;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import org.jspecify.annotations.Nullable;

/** Records each task's wait and run. It reads no clock, allocates nothing and keeps no task. */
final class TaskTimers implements PoolMonitor {
  private final Timer waits;
  private final Timer runs;

  TaskTimers(MeterRegistry registry, Tags tags) {
    this.waits = registry.timer("executor.idle", tags);
    this.runs = registry.timer("executor", tags);
  }

  @Override
  public void taskStarted(ThreadPool pool, Runnable task, long waitNanos) {
    waits.record(waitNanos, NANOSECONDS);
  }

  @Override
  public void taskEnded(
      ThreadPool pool, Runnable task, long waitNanos, long runNanos, @Nullable Throwable failure) {
    runs.record(runNanos, NANOSECONDS);
  }
}
