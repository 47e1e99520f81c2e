package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.support.Spinner;
import dev.bobbin.internal.support.StackGuard;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Threads that wait for something in the order they came. Only the first of them watches for it.
 */
public final class WaitQueue {
  /** What a thread does when it is first. */
  interface Action {
    boolean run(Deadline deadline) throws InterruptedException;
  }

  /** What a thread does with a queue that somebody else keeps. */
  public interface Use {
    boolean with(WaitQueue queue) throws InterruptedException;
  }

  /** With no signal, a condition that time can make true is asked ever more rarely, up to this. */
  private static final long RAREST_POLL_NANOS = 64_000_000;

  private static final long FIRST_POLL_NANOS = 1_000_000;

  private final ReentrantLock order = new ReentrantLock(/* fair= */ true);
  private final Spinner spinner = Spinner.forCallers();
  private final AtomicInteger size = new AtomicInteger();
  private final AtomicReference<@Nullable Thread> toSignal = new AtomicReference<>();

  int size() {
    return size.get();
  }

  public boolean callerIsFirst() {
    return order.isHeldByCurrentThread();
  }

  /** Waits to be first, then runs the action. Returns false if the time runs out before that. */
  boolean pass(long nanos, Action action) throws InterruptedException {
    StackGuard.check();
    Deadline deadline = Deadline.after(nanos);
    size.incrementAndGet();
    try {
      if (!order.tryLock(nanos, TimeUnit.NANOSECONDS)) {
        return false;
      }
      try {
        return action.run(deadline);
      } finally {
        toSignal.set(null);
        order.unlock();
      }
    } finally {
      size.decrementAndGet();
    }
  }

  /** For the first thread: asks after each signal, and returns false if the time runs out. */
  boolean awaitAsFirst(Deadline deadline, BooleanSupplier condition) throws InterruptedException {
    return await(deadline, condition, Deadline.FOREVER);
  }

  /** Like {@link #awaitAsFirst}, for a condition that may also come true with no signal. */
  boolean pollAsFirst(Deadline deadline, BooleanSupplier condition) throws InterruptedException {
    return await(deadline, condition, FIRST_POLL_NANOS);
  }

  private boolean await(Deadline deadline, BooleanSupplier condition, long firstPollNanos)
      throws InterruptedException {
    for (long poll = firstPollNanos; ; poll = poll < RAREST_POLL_NANOS ? 2 * poll : poll) {
      toSignal.set(Thread.currentThread());
      if (condition.getAsBoolean()) {
        return true;
      }
      long left = deadline.nanosLeft();
      if (left <= 0) {
        return false;
      }
      awaitSignal(Math.min(left, poll));
    }
  }

  private void awaitSignal(long nanos) throws InterruptedException {
    if (!spinner.spinUntil(watching -> watching.get() == null, toSignal)) {
      long start = System.nanoTime();
      LockSupport.parkNanos(this, nanos);
      spinner.parkedFor(System.nanoTime() - start);
    }
    if (Thread.interrupted()) {
      throw new InterruptedException("Interrupted while waiting for room in the queue");
    }
  }

  /** Call this after a change. Pairs with {@link #awaitAsFirst}: one of the two sees the other. */
  public void signal() {
    if (toSignal.get() != null) {
      LockSupport.unpark(toSignal.getAndSet(null));
    }
  }
}
