package dev.bobbin.internal.timers;

import dev.bobbin.internal.support.StackGuard;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The timers that are not yet due, spread over striped wheels. It holds no thread and no clock.
 *
 * <p>Each stripe has credit: a share of the room under the scheduler's cap, which it may use
 * without looking at the other stripes.
 */
final class TimerWheels {
  /** What {@link #add} did. */
  enum Added {
    /** Nothing: the caller must get credit and try again. */
    NO_CREDIT,
    /** Added a timer that is due after the alarm, or left out one that is cancelled. */
    LATER,
    /** Added a timer and brought the alarm forward: the caller must wake the timer thread. */
    SOONER
  }

  private final Stripe[] stripes;

  /**
   * When the timer thread must next wake: at or before every deadline that has not been handed to
   * the pool. It is lowered under one stripe's lock and raised under all of them, so a raise cannot
   * pass over a new timer.
   */
  private final AtomicLong alarm = new AtomicLong(Wheel.NEVER);

  /** Takes a number of stripes that is a power of two. */
  TimerWheels(int stripeCount) {
    stripes = new Stripe[stripeCount];
    Arrays.setAll(stripes, _ -> new Stripe());
  }

  long alarm() {
    return alarm.get();
  }

  /**
   * Returns the stripe of the calling thread. It never changes, so one thread's ties keep order.
   */
  byte stripeOfCaller() {
    return (byte) (Thread.currentThread().threadId() & (stripes.length - 1));
  }

  Added add(Timer<?> timer) {
    Stripe stripe = stripes[timer.stripe];
    stripe.lock();
    try {
      if (stripe.credit == 0) {
        return Added.NO_CREDIT;
      }
      stripe.credit--;
      return insert(stripe, timer);
    } finally {
      try {
        stripe.unlock();
      } catch (StackOverflowError overflow) {
        stripe.locked = false;
      }
    }
  }

  /**
   * Adds a timer if fewer than {@code room} are here, and shares out what room is left as credit. A
   * removal returns no credit, so the stripes together never exceed the room.
   */
  Added addAndGrantCredit(Timer<?> timer, long room, boolean evenIfFull) {
    return withAllLocked(() -> {
      long free = room - sizeWhileLocked();
      if (free <= 0 && !evenIfFull) {
        return Added.NO_CREDIT;
      }
      setCredit((int) (Math.max(0, free - 1) / stripes.length));
      return insert(stripes[timer.stripe], timer);
    });
  }

  /** Adds a timer that came out too soon. Call {@link #resetAlarm} afterwards. */
  void putBack(Timer<?> timer) {
    withAllLocked(() -> insert(stripes[timer.stripe], timer));
  }

  /** Gives a timer a new deadline, if it is here. Call {@link #resetAlarm} afterwards. */
  void move(Timer<?> timer, long deadline) {
    withAllLocked(() -> {
      Stripe stripe = stripes[timer.stripe];
      if (!stripe.wheel.remove(timer)) {
        return Added.LATER;
      }
      timer.setDeadline(deadline);
      return insert(stripe, timer);
    });
  }

  /** Sends every later add to {@link #addAndGrantCredit}. Returns whether no timer is here. */
  boolean withdrawCredit() {
    return withAllLocked(() -> {
      setCredit(0);
      return sizeWhileLocked() == 0;
    });
  }

  /** Returns false if the timer is not here. Calls back if that left its stripe empty. */
  boolean remove(Timer<?> timer, Runnable whenEmptied) {
    Stripe stripe = stripes[timer.stripe];
    boolean emptied;
    stripe.lock();
    try {
      if (!stripe.wheel.remove(timer)) {
        return false;
      }
      emptied = stripe.wheel.size() == 0;
    } finally {
      try {
        stripe.unlock();
      } catch (StackOverflowError overflow) {
        stripe.locked = false;
      }
    }
    if (emptied) {
      whenEmptied.run();
    }
    return true;
  }

  /**
   * Moves the timers that are due to {@code due}, and sorts that. Call {@link #resetAlarm} once the
   * pool has them.
   */
  void takeDue(long now, List<Timer<?>> due) {
    for (Stripe stripe : stripes) {
      stripe.lock();
      try {
        stripe.wheel.advanceTo(now, due);
      } finally {
        stripe.locked = false;
      }
    }
    DeadlineOrder.sort(due);
  }

  long resetAlarm() {
    return withAllLocked(() -> {
      long next = Wheel.NEVER;
      for (Stripe stripe : stripes) {
        next = Math.min(next, stripe.wheel.nextDeadline());
      }
      alarm.set(next);
      return next;
    });
  }

  int size() {
    return withAllLocked(this::sizeWhileLocked);
  }

  /** Returns every timer, unsorted, but with equal deadlines in the order added. */
  List<Timer<?>> timers() {
    return withAllLocked(() -> {
      List<Timer<?>> all = new ArrayList<>();
      for (Stripe stripe : stripes) {
        stripe.wheel.copyTo(all);
      }
      return all;
    });
  }

  /** Returns the timer that is due first, or null. */
  @Nullable Timer<?> first() {
    List<Timer<?>> nearest = new ArrayList<>();
    return withAllLocked(
            () -> {
              for (Stripe stripe : stripes) {
                stripe.wheel.copyNearestTo(nearest);
              }
              return nearest.stream().min(Timer.BY_DEADLINE);
            })
        .orElse(null);
  }

  private Added insert(Stripe stripe, Timer<?> timer) {
    // Pairs with Timers.forget(), through the stripe's lock: an earlier cancel removed nothing.
    if (timer.isCancelled()) {
      return Added.LATER;
    }
    long deadline = timer.deadline();
    if (deadline >= alarm.get()) {
      stripe.wheel.add(timer);
      return Added.LATER;
    }
    StackGuard.check();
    stripe.wheel.add(timer);
    // No lambda, whose first use would need the heap and a deep stack.
    long before = alarm.get();
    while (deadline < before && !alarm.compareAndSet(before, deadline)) {
      before = alarm.get();
    }
    return Added.SOONER;
  }

  private int sizeWhileLocked() {
    int size = 0;
    for (Stripe stripe : stripes) {
      size += stripe.wheel.size();
    }
    return size;
  }

  private void setCredit(int credit) {
    for (Stripe stripe : stripes) {
      stripe.credit = credit;
    }
  }

  private <T> T withAllLocked(Supplier<T> action) {
    int locked = 0;
    try {
      for (; locked < stripes.length; locked++) {
        stripes[locked].lock();
      }
      return action.get();
    } finally {
      while (locked > 0) {
        stripes[--locked].locked = false;
      }
    }
  }
}
