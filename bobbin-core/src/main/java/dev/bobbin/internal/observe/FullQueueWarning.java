package dev.bobbin.internal.observe;

import dev.bobbin.PoolStats;
import dev.bobbin.ThreadPool;
import dev.bobbin.internal.dispatch.Dispatcher;
import dev.bobbin.internal.retry.Alarms;
import java.time.Duration;
import java.time.temporal.ChronoUnit;

/** See {@link ThreadPool#warnOfFullQueue}. */
final class FullQueueWarning extends Warning {
  private static final double NEARLY_FULL = 0.9;

  private final ThreadPool pool;
  private boolean wasFull;
  private long fullSince;
  private long reportedAt;

  FullQueueWarning(Dispatcher dispatcher, Alarms alarms, long limitNanos, ThreadPool pool) {
    super(dispatcher, alarms, limitNanos);
    this.pool = pool;
  }

  @Override
  void check(long now) {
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
