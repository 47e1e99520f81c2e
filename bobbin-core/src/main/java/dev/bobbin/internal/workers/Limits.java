package dev.bobbin.internal.workers;

import dev.bobbin.internal.support.Deadline;
import java.util.Locale;

/**
 * A pool's sizes, as one value, so that a change to several of them is atomic.
 *
 * @param core threads that stay when idle
 * @param max the most threads that the user allows
 * @param extra threads beyond {@code max}, granted by the grow policy until they are idle
 * @param capacity tasks that may wait for a thread; unused on a user's queue
 * @param keepAliveNanos how long a thread above {@code core} stays idle, or {@link
 *     Deadline#FOREVER}
 * @param coreTimesOut whether the keep-alive applies to core threads too
 * @param threadsFirst whether to grow to {@code max} before tasks wait, or only at capacity
 */
public record Limits(
    int core,
    int max,
    int extra,
    int capacity,
    long keepAliveNanos,
    boolean coreTimesOut,
    boolean threadsFirst) {

  /** Refuses sizes that no pool can have. */
  public Limits {
    checkThreads(core, max);
    checkCapacity(capacity);
    require(keepAliveNanos >= 0, "keepAlive: %d ns is negative", keepAliveNanos);
    require(
        keepAliveNanos > 0 || !coreTimesOut,
        "keepAlive: must be positive while allowCoreThreadTimeOut is on, but is 0");
  }

  public static void checkThreads(int min, int max) {
    require(min >= 0, "threads: minimum %d is negative", min);
    require(max >= 1, "threads: maximum %d is less than 1", max);
    require(min <= max, "threads: minimum %d exceeds maximum %d", min, max);
  }

  public static void checkCapacity(int capacity) {
    require(capacity >= 0, "queueCapacity: %d is negative", capacity);
  }

  /** Returns the most threads that the pool may have now. */
  public int ceiling() {
    return max + extra;
  }

  /** Returns how many threads the growth order calls for when the pool holds this many tasks. */
  public long threadsFor(long tasks) {
    if (threadsFirst || extra > 0) {
      return Math.min(tasks, ceiling());
    }
    long beforeQueueing = Math.min(tasks, Math.max(core, 1));
    return Math.max(beforeQueueing, Math.min(tasks - capacity, max));
  }

  /** Returns how long a worker may idle in a pool of this many threads before it retires. */
  public long idleNanosAllowed(int threads) {
    if (threads > max) {
      return 0;
    }
    return threads > core || coreTimesOut ? keepAliveNanos : Deadline.FOREVER;
  }

  public Limits withThreads(int newCore, int newMax) {
    int kept = newMax == max ? extra : 0;
    return new Limits(newCore, newMax, kept, capacity, keepAliveNanos, coreTimesOut, threadsFirst);
  }

  public Limits withExtra(int threads) {
    return new Limits(core, max, threads, capacity, keepAliveNanos, coreTimesOut, threadsFirst);
  }

  /** Gives up the extra threads that a pool of this size no longer has. */
  Limits afterShrinkingTo(int threads) {
    return extra == 0 ? this : withExtra(Math.max(0, Math.min(extra, threads - max)));
  }

  public Limits withCapacity(int tasks) {
    return new Limits(core, max, extra, tasks, keepAliveNanos, coreTimesOut, threadsFirst);
  }

  public Limits withKeepAlive(long nanos, boolean forCoreToo) {
    return new Limits(core, max, extra, capacity, nanos, forCoreToo, threadsFirst);
  }

  @SuppressWarnings("AnnotateFormatMethod") // The core depends on no annotation of Error Prone.
  private static void require(boolean valid, String complaint, Object... values) {
    if (!valid) {
      throw new IllegalArgumentException(String.format(Locale.ROOT, complaint, values));
    }
  }
}
