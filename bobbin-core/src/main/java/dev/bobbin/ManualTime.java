package dev.bobbin;

import static java.util.Objects.requireNonNull;

import dev.bobbin.internal.Pool;
import dev.bobbin.internal.Settling;
import dev.bobbin.internal.support.Durations;
import dev.bobbin.internal.timers.Timers;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/**
 * A time source that moves only when told to, for tests. See {@link ThreadPoolBuilder#timeSource}.
 * It is a wall clock too, which the code under test can be given.
 */
public final class ManualTime implements LongSupplier, InstantSource {
  private final Instant start;
  private final AtomicLong nanos = new AtomicLong();
  private final Set<Pool> users = Collections.newSetFromMap(new WeakHashMap<>());

  /** Starts with the wall clock at the epoch. */
  public ManualTime() {
    this(Instant.EPOCH);
  }

  /** Starts with the wall clock at this time. */
  public ManualTime(Instant start) {
    this.start = requireNonNull(start, "start is null");
  }

  /** Returns the nanoseconds by which this time has been moved. */
  @Override
  public long getAsLong() {
    return nanos.get();
  }

  @Override
  public Instant instant() {
    return start.plusNanos(nanos.get());
  }

  /**
   * Moves time on in one jump. On return, every timer that came due has been given to its pool, in
   * order of deadline. It may not have run yet: wait on its future.
   */
  public void advance(Duration time) {
    nanos.accumulateAndGet(
        Durations.nonNegativeNanos("advance", requireNonNull(time, "advance: time is null")),
        Timers::plus);
    users().forEach(pool -> pool.timers().ifPresent(Timers::timeMoved));
  }

  /**
   * Moves time on from one due time to the next. At each, it waits until the runs, retries and
   * timeouts of every pool on this time have settled. So a task reads its own due time from this
   * clock, and all that was due has run when this returns.
   *
   * <p>A task that blocks and has a timeout is left to block, after half a real second, while time
   * goes on to that timeout.
   *
   * @throws IllegalStateException if a task with no timeout has held things up for five real
   *     seconds, or the caller is interrupted
   */
  public void runFor(Duration time) {
    long end = Timers.plus(nanos.get(), Durations.nonNegativeNanos("runFor", time));
    Settling settling = new Settling(this::users);
    for (long untilDue = settling.await(); nanos.get() < end; untilDue = settling.await()) {
      nanos.accumulateAndGet(Math.min(end, Timers.plus(nanos.get(), untilDue)), Math::max);
    }
    // A timer thread may be waiting for the last timer, to end its pool.
    advance(Duration.ZERO);
  }

  private List<Pool> users() {
    synchronized (users) {
      return List.copyOf(users);
    }
  }

  void drive(Pool pool) {
    synchronized (users) {
      users.add(pool);
    }
  }
}
