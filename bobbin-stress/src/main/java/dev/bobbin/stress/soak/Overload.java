package dev.bobbin.stress.soak;

import dev.bobbin.ThreadPoolBuilder;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The settings that keep a pool useful under overload. Each is null if the pool does without. */
record Overload(@Nullable Groups groups, @Nullable Rate rate, @Nullable Duration maxQueueWait) {
  static final Overload NONE = new Overload(null, null, null);

  private static final List<Integer> RUNNING = List.of(1, 1, 2, 3, Integer.MAX_VALUE);
  private static final List<Integer> QUEUED = List.of(0, 1, 7, 600, Integer.MAX_VALUE);
  private static final List<Duration> WAITS =
      List.of(Duration.ofNanos(20_000), Duration.ofMillis(1), Duration.ofDays(1));

  /** Most are well below what a pool can do, so that one which ignores its limit shows. */
  static final List<Rate> RATES =
      List.of(
          new Rate(1, Duration.ofNanos(20_000)),
          new Rate(4, Duration.ofNanos(100_000)),
          new Rate(50, Duration.ofMillis(1)),
          new Rate(1_000, Duration.ofMillis(1)));

  /**
   * Its tasks have groups.
   *
   * @param byCaller whether those with no options get theirs from {@code groupBy}
   */
  record Groups(int running, int queued, boolean byCaller) {}

  record Rate(int starts, Duration per) {}

  static Overload draw(Dice dice) {
    return new Overload(
        dice.oneIn(4) ? null : new Groups(dice.pick(RUNNING), dice.pick(QUEUED), dice.oneIn(2)),
        dice.oneIn(3) ? dice.pick(RATES) : null,
        dice.oneIn(3) ? dice.pick(WAITS) : null);
  }

  boolean groupsByCaller() {
    return groups != null && groups.byCaller;
  }

  void addTo(ThreadPoolBuilder builder) {
    if (groups != null) {
      builder.groupLimits(groups.running, groups.queued);
    }
    if (groupsByCaller()) {
      builder.groupBy(Tenant.OF_CALLER::get);
    }
    if (rate != null) {
      builder.rateLimit(rate.starts, rate.per);
    }
    if (maxQueueWait != null) {
      builder.maxQueueWait(maxQueueWait);
    }
  }
}
