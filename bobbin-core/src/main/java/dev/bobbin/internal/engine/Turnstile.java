package dev.bobbin.internal.engine;

import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.support.Headroom;
import dev.bobbin.internal.support.Spinner;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** The line of submitters that wait for room. Only the first of them watches the queue. */
final class Turnstile {
  /** What a submitter does when it is first in line. */
  interface Turn {
    boolean take(Deadline deadline) throws InterruptedException;
  }

  private final ReentrantLock line = new ReentrantLock(/* fair= */ true);
  private final Spinner spinner = new Spinner();
  private final AtomicInteger blocked = new AtomicInteger();
  private final AtomicReference<@Nullable Thread> watcher = new AtomicReference<>();

  /** Returns how many are in line, and so how many free places a newcomer must leave to them. */
  int blocked() {
    return blocked.get();
  }

  /** Waits in line, then takes the turn. Returns false if the time runs out in the line. */
  boolean pass(long nanos, Turn turn) throws InterruptedException {
    Headroom.toWake();
    Deadline deadline = Deadline.after(nanos);
    blocked.incrementAndGet();
    try {
      if (!line.tryLock(nanos, TimeUnit.NANOSECONDS)) {
        return false;
      }
      try {
        return turn.take(deadline);
      } finally {
        watcher.set(null);
        line.unlock();
      }
    } finally {
      blocked.decrementAndGet();
    }
  }

  /** Asks to be unparked by the next {@link #signalRoom}. Call this, look for room, then wait. */
  void watchForRoom() {
    watcher.set(Thread.currentThread());
  }

  /** Waits, after {@link #watchForRoom}, for the signal. May return without one. */
  void awaitSignal(long nanos) throws InterruptedException {
    if (!spinner.spinUntil(watching -> watching.get() == null, watcher)) {
      long start = System.nanoTime();
      LockSupport.parkNanos(this, nanos);
      spinner.parkedFor(System.nanoTime() - start);
    }
    if (Thread.interrupted()) {
      throw new InterruptedException("Interrupted while waiting for room in the queue");
    }
  }

  /** Call this after making room. Pairs with {@link #watchForRoom}: one sees the other. */
  void signalRoom() {
    if (watcher.get() != null) {
      LockSupport.unpark(watcher.getAndSet(null));
    }
  }
}
