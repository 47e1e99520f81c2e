package dev.bobbin.internal.timers;

import dev.bobbin.internal.support.PaddedLong;
import java.util.concurrent.locks.LockSupport;

/** One wheel and its lock. Threads that schedule at the same time use different stripes. */
final class Stripe {
  /** The lock is held for some tens of ns, except while the timer thread moves a large bucket. */
  private static final int SPINS_BEFORE_NAPPING = 64;

  private static final long NAP_NANOS = 20_000;

  final Wheel wheel = new Wheel();

  /** How many more timers may be added before the scheduler's limits are checked again. */
  int credit;

  /** Not a queued lock, whose release needs a full fence. Padded, to keep stripes apart. */
  private final PaddedLong locked = new PaddedLong();

  private boolean tryLock() {
    return locked.compareAndSet(0, 1);
  }

  void lock() {
    if (!tryLock()) {
      awaitLock();
    }
  }

  void unlock() {
    locked.setRelease(0);
  }

  private void awaitLock() {
    for (long spins = 0; locked.get() == 1 || !tryLock(); spins++) {
      if (spins < SPINS_BEFORE_NAPPING) {
        Thread.onSpinWait();
      } else {
        LockSupport.parkNanos(this, NAP_NANOS);
      }
    }
  }
}
