package dev.bobbin.internal.timers;

import dev.bobbin.internal.support.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;

/** One wheel and its lock. Threads that schedule at the same time use different stripes. */
final class Stripe {
  /** The lock is held for some tens of ns, except while the timer thread moves a large bucket. */
  private static final int SPINS_BEFORE_NAPPING = 64;

  private static final long NAP_NANOS = 20_000;

  private static final VarHandle LOCKED =
      Handles.field(MethodHandles.lookup(), "locked", boolean.class);

  final Wheel wheel = new Wheel();

  /** How many more timers may be added before the scheduler's limits are checked again. */
  int credit;

  /**
   * Clear this to unlock. There is no method for it, as a call could overflow the stack and leave
   * the lock held for ever.
   */
  volatile boolean locked;

  private boolean tryLock() {
    return LOCKED.compareAndSet(this, false, true);
  }

  void lock() {
    if (!tryLock()) {
      awaitLock();
    }
  }

  private void awaitLock() {
    for (long spins = 0; locked || !tryLock(); spins++) {
      if (spins < SPINS_BEFORE_NAPPING) {
        Thread.onSpinWait();
      } else {
        LockSupport.parkNanos(this, NAP_NANOS);
      }
    }
  }
}
