package dev.bobbin.internal.engine;

/** Tells whether the busy workers are draining the queue so fast that another would slow them. */
final class Pace {
  static final long FAST_NANOS_PER_TASK = Long.getLong("fast", 150);
  static final long FEWEST_TASKS = Long.getLong("fewest", 32);

  private final Ledger ledger;
  private volatile long sampledCount;
  private volatile long sampledAt;

  Pace(Ledger ledger) {
    this.ledger = ledger;
  }

  boolean isFast() {
    long count = ledger.completed();
    long now = System.nanoTime();
    long tasks = count - sampledCount;
    long nanos = now - sampledAt;
    sampledCount = count;
    sampledAt = now;
    return tasks >= FEWEST_TASKS && nanos < tasks * FAST_NANOS_PER_TASK;
  }
}
