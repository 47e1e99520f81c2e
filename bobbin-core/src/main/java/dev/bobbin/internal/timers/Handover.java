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
  /** A worker that is woken for the first stays on this thread's heels ({@code timer-periodic}). */
  private static final int TIMERS_PER_WAKE = 512;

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
    // A loop of its own: with no atomic write between them, the cache misses overlap.
    Runnable[] faces = new Runnable[due.size()];
    for (int i = 0; i < faces.length; i++) {
      faces[i] = due.get(i).whenDue();
    }

    // Counted in a local, as workers read the objects around this one ({@code timer-periodic}).
    int next = 0;
    try {
      for (; next < faces.length; next++) {
        engine.enqueueAccepted(faces[next]);
        if ((next + 1) % TIMERS_PER_WAKE == 0) {
          engine.wakeForAccepted();
        }
      }
    } finally {
      queued = next;
      if (next > 0) {
        engine.wakeForAccepted();
      }
    }
    batch = null;
    return timetable.resetAlarm();
  }
}
