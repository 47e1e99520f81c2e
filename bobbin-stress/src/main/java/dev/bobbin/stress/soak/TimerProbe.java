package dev.bobbin.stress.soak;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.bobbin.Scheduler;
import java.util.concurrent.Future;

/** A task that runs once after a delay, and never early. */
class TimerProbe extends SubmittedProbe {
  final long delayNanos;

  private long scheduledAt;

  TimerProbe(Wave wave, Act act, long delayNanos) {
    super(wave, act);
    this.delayNanos = delayNanos;
  }

  Future<?> scheduleOn(Scheduler scheduler) {
    return scheduler.schedule(this::call, delayNanos, NANOSECONDS);
  }

  @Override
  final Future<?> obtainFuture() {
    scheduledAt = System.nanoTime();
    return scheduleOn((Scheduler) wave.pool);
  }

  @Override
  boolean beginRun() {
    checkNotBefore(delayNanos);
    return true;
  }

  final void checkNotBefore(long nanosAfterScheduling) {
    long early = nanosAfterScheduling - (System.nanoTime() - scheduledAt);
    if (early > 0) {
      fail("ran " + early + " ns early");
    }
  }
}
