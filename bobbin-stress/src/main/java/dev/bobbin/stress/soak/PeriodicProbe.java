package dev.bobbin.stress.soak;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.bobbin.Scheduler;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** A periodic task that stops itself by throwing, so that one run more is a second fate. */
final class PeriodicProbe extends TimerProbe {
  private static final int RUNS = 3;

  private final boolean fixedRate;
  private final AtomicInteger runs = new AtomicInteger();
  private final AtomicBoolean running = new AtomicBoolean();

  PeriodicProbe(Wave wave, long periodNanos, boolean fixedRate) {
    super(wave, Act.THROW, periodNanos);
    this.fixedRate = fixedRate;
  }

  @Override
  Future<?> scheduleOn(Scheduler scheduler) {
    return fixedRate
        ? scheduler.scheduleAtFixedRate(this, delayNanos, delayNanos, NANOSECONDS)
        : scheduler.scheduleWithFixedDelay(this, delayNanos, delayNanos, NANOSECONDS);
  }

  @Override
  boolean beginRun() {
    if (running.getAndSet(true)) {
      fail("overlapped its own last run");
    }
    int run = runs.incrementAndGet();
    checkNotBefore(run * delayNanos);
    Thread.yield(); // Gives an overlap time to show.
    running.set(false);
    return run >= RUNS;
  }

  @Override
  boolean mayBeCancelled() {
    return super.mayBeCancelled() || wave.pool.isShutdown();
  }

  @Override
  int runsByWorkers(Fate audited) {
    return runs.get();
  }
}
