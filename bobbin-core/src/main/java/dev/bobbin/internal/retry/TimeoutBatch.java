package dev.bobbin.internal.retry;

import dev.bobbin.internal.support.Handles;
import dev.bobbin.internal.support.PaddedLong;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Timeouts that share one timer, which is due no later than any of them. Only those that are still
 * wanted by then get a timer each. So a task that ends in good time never touches the wheel, whose
 * lock would pass between its submitter and its worker ({@code control-timeouts}).
 */
final class TimeoutBatch {
  private static final int SIZE = 64;

  private static final VarHandle NEWEST =
      Handles.field(MethodHandles.lookup(), "newest", Timeout.class);

  private final Alarms alarms;
  private final AtomicBoolean ended = new AtomicBoolean();
  private final long deadline;
  private final PaddedLong cancelled = new PaddedLong();

  /** Takes the last rank if the batch is closed early. Made now, so that closing needs no heap. */
  private final Timeout seal;

  private final ScheduledFuture<?> timer;

  /** The top of a stack, at whose bottom lies a blank of rank 0. */
  private volatile Timeout newest;

  TimeoutBatch(Alarms alarms, long now, long nanos) {
    this.alarms = alarms;
    deadline = now + nanos;
    seal = new Timeout(alarms, deadline, null);
    newest = new Timeout(alarms, deadline, null);
    timer = alarms.set(nanos, this::armTheRest);
  }

  long nanosLeftAt(long now) {
    return deadline - now;
  }

  boolean isFull() {
    return newest.rank == SIZE;
  }

  /** Returns false if the batch is full. */
  boolean add(Timeout timeout) {
    timeout.batch = this;
    if (push(timeout) < SIZE) {
      return true;
    }
    timeout.batch = null;
    timeout.older = null;
    return false;
  }

  /** Returns how many were there before. It has pushed nothing if that is all of them. */
  private int push(Timeout timeout) {
    while (true) {
      Timeout top = newest;
      if (top.rank == SIZE) {
        return SIZE;
      }
      timeout.older = top;
      timeout.rank = timeout == seal ? SIZE : top.rank + 1;
      if (NEWEST.compareAndSet(this, top, timeout)) {
        return top.rank;
      }
    }
  }

  /** Takes no more. The places that stay empty count as cancelled. */
  synchronized void seal() {
    countCancelled(SIZE - push(seal));
  }

  void countCancelled(int timeouts) {
    if (cancelled.addAndGet(timeouts) == SIZE) {
      // Null only to the timer itself, if that has fired before the constructor returned.
      Alarms.cancel(timer);
      end();
    }
  }

  private void end() {
    if (ended.compareAndSet(false, true)) {
      alarms.batchEnded();
    }
  }

  private void armTheRest() {
    seal();
    Timeout next = newest;
    while (next != null) {
      Timeout timeout = next;
      try {
        timeout.arm(timeout.nanosLeft());
        next = timeout.older;
        // Or one that stays for long would keep the others.
        timeout.older = null;
      } catch (OutOfMemoryError | RejectedExecutionException noTimer) {
        Alarms.waitForHeap();
      }
    }
    end();
  }
}
