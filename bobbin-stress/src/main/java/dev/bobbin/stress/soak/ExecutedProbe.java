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
    wave.pool.execute(this);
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
    if (wave.subject.isCuttingShort()) {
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
