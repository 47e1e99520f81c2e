package dev.bobbin.stress.soak;

import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * A task given to {@code execute}. It poses as a future only to hear of being dropped: a pool
 * cancels the futures that it drops, and says nothing of other tasks.
 */
final class ExecutedProbe extends Probe implements Future<Void> {
  ExecutedProbe(Wave wave, Act act) {
    super(wave, act);
  }

  @Override
  void handToPool() {
    Tenant group = wave.overload.groupsByCaller() ? null : tenant();
    (group == null ? wave.pool : wave.pool.executorForGroup(group)).execute(this);
  }

  @Override
  Runnable asQueued() {
    return this;
  }

  @Override
  Fate awaitFate() {
    Fate fate = awaitSettled();
    if (act == Act.THROW
        && fate != Fate.REFUSED
        && fate != Fate.DROPPED
        && fate != Fate.CANCELLED) {
      awaitFailureSeen();
    }
    return fate;
  }

  @Override
  public boolean cancel(boolean interrupt) {
    // If it was taken out of the pool, it may be run while its group is at the limit.
    if (wave.subject.isCuttingShort() || (isBeingReclaimed() && tenant() != null)) {
      settleAsCancelledUnlessRun();
    } else {
      settle(Fate.DROPPED);
    }
    return true;
  }

  @Override
  public boolean isCancelled() {
    return false;
  }

  @Override
  public boolean isDone() {
    return false;
  }

  @Override
  public Void get() {
    throw new UnsupportedOperationException("Nobody reads this future");
  }

  @Override
  public Void get(long timeout, TimeUnit unit) {
    return get();
  }
}
