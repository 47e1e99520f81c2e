package dev.bobbin.internal.timers;

import dev.bobbin.internal.engine.OwnQueueEngine;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Moves due timers from the wheels to the pool's queue, under the control lock. If the heap runs
 * out on the way, it keeps those that it has taken, and goes on from there the next time.
 */
final class Handover {
  private final Timetable timetable;
  private final OwnQueueEngine engine;

  private @Nullable List<Timer<?>> batch;
  private int queued;

  Handover(Timetable timetable, OwnQueueEngine engine) {
    this.timetable = timetable;
    this.engine = engine;
  }

  /** Whether some timers may be in neither a wheel nor the pool. */
  boolean isUnfinished() {
    return batch != null;
  }

  /** Returns when the next timer is due. */
  long run(long now) {
    List<Timer<?>> due =
        batch == null ? new ArrayList<>() : new ArrayList<>(batch.subList(queued, batch.size()));
    batch = due;
    queued = 0;
    timetable.takeDue(now, due);
    for (; queued < due.size(); queued++) {
      engine.enqueueAccepted(due.get(queued).face());
    }
    batch = null;
    return timetable.resetAlarm();
  }
}
