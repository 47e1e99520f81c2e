package dev.bobbin.internal.timers;

import dev.bobbin.internal.futures.Wrapper;
import org.jspecify.annotations.Nullable;

/** A timer that reschedules itself when a run has ended, so that two runs can never overlap. */
public final class PeriodicTimer extends Timer<@Nullable Void> {
  private final long period;
  private final RepeatPolicy policy;

  public PeriodicTimer(
      Timers timers, Runnable body, long deadline, long period, RepeatPolicy policy) {
    super(
        timers,
        timers.options.continueAfterFailure() ? new Surviving(timers, body) : body,
        deadline);
    this.period = period;
    this.policy = policy;
  }

  private record Surviving(Timers timers, Runnable wrapped) implements Runnable, Wrapper {
    @Override
    public void run() {
      try {
        wrapped.run();
      } catch (Throwable failure) {
        timers.counts.failed.incrementAndGet();
        timers.counts.recent.failed(failure, null);
        timers.report(failure);
      }
    }
  }

  @Override
  public boolean isPeriodic() {
    return true;
  }

  @Override
  public void run() {
    Timers timers = timers();
    if (!timers.shutdown.mayRepeat()) {
      Timers.drop(this);
      return;
    }
    long covered = policy.covered(deadline(), period, timers.clock);
    if (runBody(/* again= */ true)) {
      setDeadline(policy.next(covered, period, timers.clock));
      timers.repeat(this);
    }
  }

  /** Reports at once: a periodic task's future is rarely read, so it would stop unnoticed. */
  @Override
  protected void failed() {
    reportFailure();
  }
}
