package dev.bobbin.internal.engine;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * Closes a pool's queue once the pool is empty, and not at shutdown. Until then its tasks may
 * change lanes, or submit follow-ups.
 */
public final class LateClose {
  private final OwnQueueEngine engine;
  private final AtomicInteger holds = new AtomicInteger();
  private volatile boolean pending;

  LateClose(OwnQueueEngine engine) {
    this.engine = engine;
  }

  void request() {
    pending = true;
    closeIfEmpty();
  }

  void cancel() {
    pending = false;
  }

  /** Keeps the pool from ending between a task's removal and the end of its future. */
  public void hold() {
    holds.incrementAndGet();
  }

  public void release() {
    holds.decrementAndGet();
    closeIfEmpty();
  }

  void closeIfEmpty() {
    if (pending) {
      // Every task that is appended counts as held, so none can be shut out half way.
      long departed = engine.ledger.departed();
      if (holds.get() == 0 && engine.lanes.normal.closeUnlessPast(departed)) {
        engine.closeQueue();
        engine.crew.tryTerminate();
      }
    }
  }
}
