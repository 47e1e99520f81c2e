package dev.bobbin.internal.timers;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A timer that is not run when it comes due, but lets a task with options into the pool. That task
 * then takes its place in its key and its group, and its timeouts start.
 *
 * <p>It may be aimed at a time on the {@link WallClock}. Its deadline is then only an estimate.
 */
public abstract class TaskTimer extends Timer<@Nullable Void> {
  /** Null unless it follows the wall clock. Written only while it is in no wheel. */
  private volatile @Nullable Instant wallTime;

  TaskTimer(Timers timers) {
    super(timers);
  }

  /** Called when it is due, and again if that finds no heap. */
  abstract void letTaskIn();

  /**
   * Called under the control lock when the wall clock has been set back. Returns whether it has
   * left its wheel to find an earlier time.
   */
  boolean seekEarlierTime() {
    return false;
  }

  /** Sets its time, on the clock of {@link Timers#now}. */
  final void aimAt(long deadline) {
    wallTime = null;
    setDeadline(deadline);
  }

  final void aimAt(Instant time) {
    wallTime = time;
    setDeadline(timers().wallClock.deadlineFor(time));
  }

  final void aimAt(Start start) {
    if (start.at() == null) {
      aimAt(Timers.plus(timers().now(), start.delayNanos()));
    } else {
      aimAt(start.at());
    }
  }

  final @Nullable Instant wallTime() {
    return wallTime;
  }

  /** Puts it in a wheel for the first time. Returns false if the pool is shut down. */
  public boolean schedule() {
    boolean added = false;
    watchWallClock();
    try {
      added = timers().schedule(this);
      return added;
    } finally {
      if (!added) {
        removed();
      }
    }
  }

  /** Must come before its entry into a wheel. */
  final void watchWallClock() {
    if (wallTime != null) {
      timers().wallClock.watch(this);
    }
  }

  /** Call this under the control lock, once it has left its wheel at its deadline. */
  final void comeDue() {
    Instant time = wallTime;
    if (time != null && timers().wallClock.now().isBefore(time)) {
      aimAt(time);
      timers().wheels.putBack(this);
    } else {
      removed();
      letTaskIn();
    }
  }

  @Override
  final void removed() {
    if (wallTime != null) {
      timers().wallClock.forget(this);
    }
  }

  /** It is never in the pool's queue, so there is nothing to purge. */
  @Override
  protected void endedFromOutside() {
    timers().remove(this);
    removed();
  }

  /** Its tasks count in its stead. */
  @Override
  protected final boolean isCounted() {
    return false;
  }
}
