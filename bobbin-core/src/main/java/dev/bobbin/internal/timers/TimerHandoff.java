package dev.bobbin.internal.timers;

import dev.bobbin.internal.dispatch.OwnQueueDispatcher;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Moves due timers from the wheels to the pool's queue, under the control lock of {@link Timers}.
 * If the heap runs out on the way, it keeps those that it has taken, and goes on from there the
 * next time.
 */
final class TimerHandoff {
  /**
   * Workers are woken once per this many timers. One that was woken for the first timer would
   * contend with this thread for each queue slot ({@code timer-periodic}).
   */
  private static final int TIMERS_PER_WAKE = 512;

  private final TimerWheels wheels;
  private final OwnQueueDispatcher dispatcher;

  private @Nullable List<Timer<?>> batch;
  private int queued;

  TimerHandoff(TimerWheels wheels, OwnQueueDispatcher dispatcher) {
    this.wheels = wheels;
    this.dispatcher = dispatcher;
  }

  /** Whether some timers may be in neither a wheel nor the pool. */
  boolean isUnfinished() {
    return batch != null;
  }

  /** Queues the timers that are due, and returns the next deadline. */
  long run(long now) {
    List<Timer<?>> due =
        batch == null ? new ArrayList<>() : new ArrayList<>(batch.subList(queued, batch.size()));
    batch = due;
    queued = 0;
    wheels.takeDue(now, due);
    // A loop of its own: with no atomic write between them, the cache misses overlap.
    Runnable[] tasks = new Runnable[due.size()];
    for (int i = 0; i < tasks.length; i++) {
      tasks[i] = due.get(i).whenDue();
    }

    // Counted in a local, as workers read the objects around this one ({@code timer-periodic}).
    int next = 0;
    try {
      for (; next < tasks.length; next++) {
        if (tasks[next] instanceof TaskTimer timer) {
          timer.comeDue();
        } else {
          dispatcher.enqueueAccepted(tasks[next]);
        }
        if ((next + 1) % TIMERS_PER_WAKE == 0) {
          dispatcher.wakeForAccepted();
        }
      }
    } finally {
      queued = next;
      if (next > 0) {
        dispatcher.wakeForAccepted();
      }
    }
    batch = null;
    return wheels.resetAlarm();
  }
}
