package dev.bobbin;

import dev.bobbin.internal.PoolSettings;
import dev.bobbin.internal.timers.RepeatPolicy;
import dev.bobbin.internal.timers.TimerOptions;
import java.time.Duration;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Describes a {@link Scheduler}. Made by {@link Scheduler#builder}.
 *
 * <p>The queue's capacity and overflow policy apply to tasks with no delay. A timer that comes due
 * is always queued, and {@link Overflow#discardOldest} never drops it.
 */
public final class SchedulerBuilder extends ThreadPoolBuilder {
  private int maxPending = TimerOptions.DEFAULTS.maxPending();
  private RepeatPolicy fixedRate = TimerOptions.DEFAULTS.fixedRate();
  private boolean continueAfterFailure;

  SchedulerBuilder(String name) {
    super(name);
  }

  /** Sets how many timers may wait, for their time or for a thread. The default is 10,000,000. */
  public SchedulerBuilder maxPendingTimers(int timers) {
    if (timers < 1) {
      throw new IllegalArgumentException("maxPendingTimers: " + timers + " is less than 1");
    }
    maxPending = timers;
    return this;
  }

  /** Sets what a late fixed-rate task does. The default is {@link MissedRuns#CATCH_UP}. */
  public SchedulerBuilder missedRuns(MissedRuns policy) {
    fixedRate = Schedule.policyOf(policy);
    return this;
  }

  /** Keeps a periodic task going after a run that throws. Each failure is still reported. */
  public SchedulerBuilder continueAfterFailure() {
    continueAfterFailure = true;
    return this;
  }

  @Override
  public SchedulerBuilder timeSource(LongSupplier nanoTime) {
    super.timeSource(nanoTime);
    return this;
  }

  @Override
  public Scheduler build() {
    return new Scheduler(this);
  }

  TimerOptions timerOptions() {
    return new TimerOptions(maxPending, fixedRate, continueAfterFailure);
  }

  @Override
  PoolSettings poolSettings() {
    throw new IllegalArgumentException("builder: it describes a scheduler, so extend Scheduler");
  }

  @Override
  public SchedulerBuilder threads(int count) {
    super.threads(count);
    return this;
  }

  @Override
  public SchedulerBuilder threads(int min, int max) {
    super.threads(min, max);
    return this;
  }

  @Override
  public SchedulerBuilder queueCapacity(int tasks) {
    super.queueCapacity(tasks);
    return this;
  }

  @Override
  public SchedulerBuilder keepAlive(Duration idle) {
    super.keepAlive(idle);
    return this;
  }

  @Override
  public SchedulerBuilder neverRetire() {
    super.neverRetire();
    return this;
  }

  @Override
  public SchedulerBuilder growth(Growth order) {
    super.growth(order);
    return this;
  }

  @Override
  public SchedulerBuilder whenFull(RejectedExecutionHandler handler) {
    super.whenFull(handler);
    return this;
  }

  @Override
  public SchedulerBuilder threadFactory(ThreadFactory factory) {
    super.threadFactory(factory);
    return this;
  }

  @Override
  public SchedulerBuilder context(TaskContext carried) {
    super.context(carried);
    return this;
  }

  @Override
  public SchedulerBuilder onFailure(Consumer<? super Throwable> handler) {
    super.onFailure(handler);
    return this;
  }

  @Override
  public SchedulerBuilder helpWhileWaiting() {
    super.helpWhileWaiting();
    return this;
  }

  @Override
  public SchedulerBuilder workStealing() {
    super.workStealing();
    return this;
  }

  @Override
  public SchedulerBuilder maxQueueWait(Duration limit) {
    super.maxQueueWait(limit);
    return this;
  }

  @Override
  public SchedulerBuilder rateLimit(int starts, Duration per) {
    super.rateLimit(starts, per);
    return this;
  }

  @Override
  public SchedulerBuilder groupLimits(int running, int queued) {
    super.groupLimits(running, queued);
    return this;
  }

  @Override
  public SchedulerBuilder groupBy(Supplier<? extends @Nullable Object> callersGroup) {
    super.groupBy(callersGroup);
    return this;
  }

  @Override
  public SchedulerBuilder monitor(PoolMonitor watching) {
    super.monitor(watching);
    return this;
  }

  @Override
  public SchedulerBuilder prestart() {
    super.prestart();
    return this;
  }
}
