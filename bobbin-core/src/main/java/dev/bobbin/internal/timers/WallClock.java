package dev.bobbin.internal.timers;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Keeps the timers that follow the wall clock right when that clock is set, or the machine sleeps.
 *
 * <p>Such a timer is in a wheel like any other, at a deadline that is worked out from the offset
 * between the two clocks. The timer thread compares that offset once a minute, and moves them all
 * if it has changed. A timer that comes due too soon sees that for itself.
 */
final class WallClock {
  /** Just under the minute within which timers must be right again. */
  static final long CHECK_NANOS = TimeUnit.SECONDS.toNanos(59);

  /** Far above the time between reading the two clocks, and too little to matter to a calendar. */
  private static final Duration TOLERANCE = Duration.ofMillis(20);

  private final Timers timers;
  private final InstantSource source;
  private final Set<TaskTimer> watched = ConcurrentHashMap.newKeySet();

  private final AtomicInteger count = new AtomicInteger();

  /** What the wall clock showed at time zero of {@link Timers#now}, as of the last check. */
  private volatile Instant origin;

  /** Whether some deadline was worked out from another origin. */
  private volatile boolean hasMoved;

  WallClock(Timers timers, InstantSource source) {
    this.timers = timers;
    this.source = source;
    this.origin = source.instant().minusNanos(timers.now());
  }

  Instant now() {
    return source.instant();
  }

  long deadlineFor(Instant time) {
    // In this order the deadline errs late, and so is not found to be too soon.
    Instant wall = now();
    long now = timers.now();
    if (differs(wall.minusNanos(now))) {
      hasMoved = true;
    }
    return Timers.plus(now, TimeUnit.NANOSECONDS.convert(wall.until(time)));
  }

  private boolean differs(Instant originNow) {
    return origin.until(originNow).abs().compareTo(TOLERANCE) > 0;
  }

  /** Call this for a timer that is about to be put in a wheel. */
  void watch(TaskTimer timer) {
    if (watched.add(timer) && count.getAndIncrement() <= 0) {
      timers.wakeThread();
    }
    // A cancel may have come first, and found nothing to forget.
    if (timer.isDone()) {
      forget(timer);
    }
  }

  void forget(TaskTimer timer) {
    if (watched.remove(timer)) {
      count.decrementAndGet();
    }
  }

  boolean hasTimers() {
    return count.get() > 0;
  }

  /** Call this under the control lock, before due timers are taken. */
  void followJump() {
    if (!hasTimers()) {
      return;
    }
    Instant originNow = now().minusNanos(timers.now());
    if (hasMoved || differs(originNow)) {
      origin = originNow;
      hasMoved = false;
      watched.forEach(this::move);
    }
  }

  private void move(TaskTimer timer) {
    Instant time = timer.wallTime();
    if (time == null) {
      return;
    }
    long deadline = deadlineFor(time);
    boolean wasSetBack = deadline - timer.deadline() > TOLERANCE.toNanos();
    if (!(wasSetBack && timer.seekEarlierTime())) {
      timers.wheels.move(timer, deadline);
    }
  }
}
