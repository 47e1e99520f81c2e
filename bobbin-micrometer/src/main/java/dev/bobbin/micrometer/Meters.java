package dev.bobbin.micrometer;

import static io.micrometer.core.instrument.binder.BaseUnits.TASKS;
import static io.micrometer.core.instrument.binder.BaseUnits.THREADS;

import dev.bobbin.PoolMonitor;
import dev.bobbin.PoolStats;
import dev.bobbin.Scheduler;
import dev.bobbin.ThreadPool;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.ExecutorServiceMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** Which meters a pool gets. The tags include its name. */
record Meters(Tags tags, boolean timing) {
  private record Count(String name, ToDoubleFunction<PoolStats> value, String description) {}

  private static final List<Count> COUNTS =
      List.of(
          new Count("executor.accepted", PoolStats::accepted, "Tasks that the pool took"),
          new Count("executor.failed", PoolStats::failed, "Tasks that threw"),
          new Count("executor.refused", PoolStats::refused, "Tasks left to their submitter"),
          new Count("executor.dropped", PoolStats::dropped, "Tasks discarded unrun"),
          new Count("executor.cancelled", PoolStats::cancelled, "Tasks that were cancelled"),
          new Count("executor.timed.out", PoolStats::timedOut, "Tasks ended by their timeout"));

  /** Returns the monitor that feeds the meters which cannot be read off the pool. */
  PoolMonitor register(MeterRegistry registry, ThreadPool pool) {
    new ExecutorServiceMetrics(pool, name(), tags).bindTo(registry);
    registerStats(registry, pool);
    if (!timing) {
      return PoolMonitor.NONE;
    }
    PoolMonitor timers = new TaskTimers(registry, tags);
    return pool instanceof Scheduler ? timers.andThen(new ScheduleCounts(registry, tags)) : timers;
  }

  /**
   * Returns the meters' ids as they are before any filter. It takes a trial run, as Micrometer's
   * binder does not tell what it registers.
   */
  List<Meter.Id> ids(ThreadPool pool) {
    MeterRegistry trial = new SimpleMeterRegistry();
    register(trial, pool);
    return trial.getMeters().stream().map(Meter::getId).toList();
  }

  String name() {
    return tags.stream()
        .filter(tag -> tag.getKey().equals("name"))
        .map(Tag::getValue)
        .findAny()
        .orElseThrow();
  }

  private void registerStats(MeterRegistry registry, ThreadPool pool) {
    // The functions must not capture the pool, which the meters hold weakly.
    for (Count count : COUNTS) {
      FunctionCounter.builder(count.name, pool, held -> count.value.applyAsDouble(held.stats()))
          .description(count.description)
          .baseUnit(TASKS)
          .tags(tags)
          .register(registry);
    }
    Gauge.builder("executor.pool.peak", pool, held -> held.stats().peakThreads())
        .description("The most threads that the pool has had")
        .baseUnit(THREADS)
        .tags(tags)
        .register(registry);
    Gauge.builder("executor.queue.capacity", pool, ThreadPool::getQueueCapacity)
        .description("How many tasks may wait")
        .baseUnit(TASKS)
        .tags(tags)
        .register(registry);
  }
}
