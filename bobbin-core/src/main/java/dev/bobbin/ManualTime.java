package dev.bobbin;

import dev.bobbin.internal.timers.Timers;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * A time source that moves only when told to, for tests. See {@link SchedulerBuilder#timeSource}.
 */
public final class ManualTime implements LongSupplier {
  private final AtomicLong nanos = new AtomicLong();
  private final Set<Timers> users = Collections.newSetFromMap(new WeakHashMap<>());

  /** Starts at zero. */
  public ManualTime() {}

  /** Returns the nanoseconds by which this time has been advanced. */
  @Override
  public long getAsLong() {
    return nanos.get();
  }

  /**
   * Moves time on in one jump. On return, every timer that came due has been given to its pool, in
   * order of deadline. It may not have run yet: wait on its future.
   */
  public void advance(Duration time) {
    if (Objects.requireNonNull(time, "advance: time is null").isNegative()) {
      throw new IllegalArgumentException("advance: " + time + " is negative");
    }
    nanos.accumulateAndGet(TimeUnit.NANOSECONDS.convert(time), Timers::plus);
    List<Timers> told;
    synchronized (users) {
      told = List.copyOf(users);
    }
    told.forEach(Timers::timeMoved);
  }

  void drive(Timers timers) {
    timers.useManualTime();
    synchronized (users) {
      users.add(timers);
    }
  }
}
