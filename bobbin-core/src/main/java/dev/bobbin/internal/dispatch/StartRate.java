package dev.bobbin.internal.dispatch;

/**
 * Estimates a new task's wait from the rate of starts since the threads were last short of work. It
 * holds no lock and no clock.
 *
 * <p>What it knew is forgotten whenever a thread has been short of work, so a burst on a quiet pool
 * is judged by its own tasks.
 */
public final class StartRate {
  /**
   * It gives no estimate for this part of the limit, as threads may still be waking. At ten times
   * the capacity, that lets in little more than the limit's worth ({@code overload}).
   */
  private static final int WARM_UP = 8;

  /** It remembers this many times the limit, to even out long-tailed tasks ({@code overload}). */
  private static final int MEMORY = 2;

  private final long limitNanos;

  // The last sample.
  private long sampledAt;
  private long sampledStarts;
  private long sampledLulls = -1;

  private long lastStartAt;
  private double nanos;
  private double starts;

  /** The limit is the longest wait that the caller will accept. */
  public StartRate(long limitNanos) {
    this.limitNanos = limitNanos;
  }

  /**
   * Call this only while every thread has a task, or is about to.
   *
   * @param started how many tasks have ever started
   * @param lulls how often a thread has ever been short of work
   * @param threads how many tasks can run at once
   */
  public void sample(long now, long started, long lulls, int threads) {
    if (lulls != sampledLulls) {
      // Each running task may be about to end.
      starts = threads;
      nanos = 0;
      lastStartAt = now;
    } else {
      // The count is a difference of two that are read in turn, and can seem to fall.
      starts += Math.max(0, started - sampledStarts);
      nanos += (double) (now - sampledAt);
      lastStartAt = started <= sampledStarts ? lastStartAt : now;
      double kept = Math.min(1, (double) MEMORY * limitNanos / Math.max(1, nanos));
      starts *= kept;
      nanos *= kept;
    }
    sampledAt = now;
    sampledStarts = started;
    sampledLulls = lulls;
  }

  /** Returns the wait of a task with this many ahead of it, as of the last sample. */
  public long expectedWait(long tasksAhead) {
    if (nanos * WARM_UP < limitNanos) {
      return 0;
    }
    long stalledFor = sampledAt - lastStartAt;
    // A stall is taken to last as long again.
    return stalledFor > limitNanos ? stalledFor : (long) ((tasksAhead + 1) * nanos / starts);
  }
}
