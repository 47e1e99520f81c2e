package dev.bobbin.stress.soak;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Checks one wave's starts against the rate limit.
 *
 * <p>A task may be delayed between its start and its first line, so no single window can be judged.
 * But its start lies between the beginning of the wave and that line, and no delay can make the
 * count for that whole span too high.
 */
final class StartMeter {
  private final Overload.Rate rate;
  private final int spare;
  private final long began = System.nanoTime();
  private final AtomicLong starts = new AtomicLong();
  private volatile boolean waived;

  /** Make this before the wave starts. So many {@code spare} starts may need no permit. */
  StartMeter(Overload.Rate rate, int spare) {
    this.rate = rate;
    this.spare = spare;
  }

  /** Call this before the limit is changed. */
  void waive() {
    waived = true;
  }

  void count(Probe task) {
    long count = starts.incrementAndGet();
    long windows = (System.nanoTime() - began) / rate.per().toNanos() + 1;
    if (count > windows * rate.starts() + spare && !waived) {
      task.fail("was start %s within %s windows of %s".formatted(count, windows, rate));
    }
  }
}
