package dev.bobbin.micrometer;

import dev.bobbin.PoolMonitor;
import dev.bobbin.ThreadPool;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.concurrent.RunnableScheduledFuture;

/** Counts what a scheduler is given. To a scheduler, a plain task is a timer with no delay. */
final class ScheduleCounts implements PoolMonitor {
  private final Counter once;
  private final Counter repetitively;

  ScheduleCounts(MeterRegistry registry, Tags tags) {
    this.once = registry.counter("executor.scheduled.once", tags);
    this.repetitively = registry.counter("executor.scheduled.repetitively", tags);
  }

  @Override
  public void taskAccepted(ThreadPool pool, Runnable task) {
    boolean periodic = task instanceof RunnableScheduledFuture<?> timer && timer.isPeriodic();
    (periodic ? repetitively : once).increment();
  }
}
