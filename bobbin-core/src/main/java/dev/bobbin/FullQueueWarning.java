package dev.bobbin;

import java.time.Duration;
import java.time.temporal.ChronoUnit;

/** See {@link ThreadPool#warnOfFullQueue}. */
final class FullQueueWarning extends Warning {
  private static final double NEARLY_FULL = 0.9;

  private boolean wasFull;
  private long fullSince;
  private long reportedAt;

  FullQueueWarning(ThreadPool pool, long limitNanos) {
    super(pool, limitNanos);
  }

  @Override
  void look(long now) {
    PoolStats stats = pool.stats();
    boolean full =
        stats.queueSize() > 0 && stats.queueSize() >= NEARLY_FULL * stats.queueCapacity();
    if (full && !wasFull) {
      fullSince = now;
      reportedAt = now;
    }
    wasFull = full;
    if (full && now - reportedAt >= limitNanos) {
      reportedAt = now;
      Duration time = Duration.ofNanos(now - fullSince).truncatedTo(ChronoUnit.MILLIS);
      log.warn(
          now,
          () ->
              "has had a nearly full queue (%s/%s) for %s: %s"
                  .formatted(stats.queueSize(), stats.queueCapacity(), time, pool.diagnose()),
          null);
    }
  }
}
