package dev.bobbin.internal.timers;

import dev.bobbin.internal.support.Handles;
import dev.bobbin.internal.support.Padding;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;

/** One wheel and its lock. Threads that schedule at the same time use different stripes. */
final class Stripe extends Padding {
  /** The lock is held for some tens of ns, except while the timer thread moves a large bucket. */
  private static final int SPINS_BEFORE_PARKING = 64;

  private static final long PARK_NANOS = 20_000;

  private static final VarHandle LOCKED =
      Handles.field(MethodHandles.lookup(), "locked", boolean.class);

  final Wheel wheel = new Wheel();

  /** How many more timers may be added before the scheduler's limits are checked again. */
  int credit;

  /**
   * If {@link #unlock} overflows the stack, its caller clears this directly, which needs no frame.
   */
  volatile boolean locked;

  /** Cheaper than clearing the field, which is a full fence ({@code timer-timeouts}). */
  void unlock() {
    LOCKED.setRelease(this, false);
  }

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
      if (spins < SPINS_BEFORE_PARKING) {
        Thread.onSpinWait();
      } else {
        LockSupport.parkNanos(this, PARK_NANOS);
      }
    }
  }
}
