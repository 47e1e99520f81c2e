package dev.bobbin.internal.dispatch;

/**
 * Counts the starts of the last so many nanoseconds, in fixed memory. Starts that are close
 * together form a batch, which leaves the window when its last start does. So the count errs high,
 * for a 128th of the window at most. It holds no lock and no clock.
 */
final class SlidingWindow {
  private static final int BATCHES_PER_WINDOW = 128;
  private static final int CAPACITY = BATCHES_PER_WINDOW + 2;

  // A ring of batches, oldest first.
  private final long[] lastStart = new long[CAPACITY];
  private final int[] starts = new int[CAPACITY];
  private int oldest;
  private int batches;

  private long newestOpenedAt;
  private long total;
  private long lengthNanos;

  void setLength(long nanos) {
    lengthNanos = nanos;
  }

  long length() {
    return lengthNanos;
  }

  /**
   * Returns the count as of the last call that was given a time, which is at least the true one.
   */
  long count() {
    return total;
  }

  /** Forgets the starts that have left the window. */
  void advanceTo(long now) {
    while (batches > 0 && now - lastStart[oldest] >= lengthNanos) {
      total -= starts[oldest];
      oldest = index(1);
      batches--;
    }
  }

  void add(long now) {
    advanceTo(now);
    // The ring is full only if the window has been made longer.
    if (batches == 0
        || (batches < CAPACITY && now - newestOpenedAt > lengthNanos / BATCHES_PER_WINDOW)) {
      starts[index(batches++)] = 0;
      newestOpenedAt = now;
    }
    int newest = index(batches - 1);
    lastStart[newest] = now;
    starts[newest]++;
    total++;
  }

  /** Returns the time until this many starts have left, or the whole length if there are fewer. */
  long nanosUntilLeft(long leaving, long now) {
    long left = 0;
    for (int batch = 0; batch < batches; batch++) {
      left += starts[index(batch)];
      if (left >= leaving) {
        return lengthNanos - (now - lastStart[index(batch)]);
      }
    }
    return lengthNanos;
  }

  private int index(int fromOldest) {
    return (oldest + fromOldest) % CAPACITY;
  }
}
