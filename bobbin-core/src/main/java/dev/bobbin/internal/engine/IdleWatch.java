package dev.bobbin.internal.engine;

import dev.bobbin.internal.support.Deadline;
import java.util.concurrent.atomic.AtomicLong;

/** Lets threads wait until a pool holds no task, and none of its threads is still ending one. */
public final class IdleWatch {
  private final Ledger ledger;
  private final Turnstile waiters = new Turnstile();
  private final AtomicLong endingsBegun = new AtomicLong();
  private final AtomicLong endingsDone = new AtomicLong();

  IdleWatch(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Returns false if the time ran out first. */
  public boolean await(long nanos) throws InterruptedException {
    return isIdle() || waiters.pass(nanos, this::watch);
  }

  /** Keeps the pool from seeming idle while a task is removed and its callbacks run. */
  public void beginEnding() {
    endingsBegun.incrementAndGet();
  }

  public void finishEnding() {
    endingsDone.incrementAndGet();
    signal();
  }

  boolean isWatched() {
    return waiters.blocked() > 0;
  }

  void signal() {
    waiters.signalRoom();
  }

  private boolean watch(Deadline deadline) throws InterruptedException {
    while (true) {
      waiters.watchForRoom();
      long left = deadline.nanosLeft();
      boolean idle = isIdle();
      if (idle || left <= 0) {
        return idle;
      }
      waiters.awaitSignal(left);
    }
  }

  public boolean isIdle() {
    // In this order, no ending was under way at any time while the tasks were counted.
    long done = endingsDone.get();
    return ledger.heldAtMost() == 0 && endingsBegun.get() == done;
  }
}
