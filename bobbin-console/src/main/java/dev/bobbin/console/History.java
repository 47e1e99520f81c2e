package dev.bobbin.console;

import dev.bobbin.PoolStats;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The points of one pool's charts. The oldest give way. */
final class History {
  private static final int MOST_SAMPLES = 300;

  /**
   * One point in time. The last four figures are tasks a second, since the sample before.
   *
   * @param seconds on a clock that never goes back, and whose zero means nothing
   */
  record Sample(
      double seconds,
      int threads,
      int busy,
      int queued,
      int capacity,
      double completed,
      double failed,
      double refused,
      double dropped) {}

  private final Deque<Sample> samples = new ArrayDeque<>();
  private @Nullable PoolStats before;
  private long beforeNanos;

  /** The first call only sets the start from which rates are counted. */
  synchronized void add(PoolStats now, long nanos) {
    if (before != null) {
      double elapsed = Math.max(1, nanos - beforeNanos) / 1e9;
      samples.addLast(
          new Sample(
              nanos / 1e9,
              now.threads(),
              now.busyThreads(),
              now.queueSize(),
              now.queueCapacity(),
              (now.completed() - before.completed()) / elapsed,
              (now.failed() - before.failed()) / elapsed,
              (now.refused() - before.refused()) / elapsed,
              (now.dropped() - before.dropped()) / elapsed));
    }
    if (samples.size() > MOST_SAMPLES) {
      samples.removeFirst();
    }
    before = now;
    beforeNanos = nanos;
  }

  synchronized @Nullable Sample latest() {
    return samples.peekLast();
  }

  synchronized List<Sample> samples() {
    return List.copyOf(samples);
  }
}
