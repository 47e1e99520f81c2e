package dev.bobbin;

import static java.util.Objects.requireNonNull;

import dev.bobbin.internal.observe.FlightRecorderMonitor;
import dev.bobbin.internal.observe.MonitorPair;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Receives a pool's task and thread events. See {@link ThreadPool#setMonitor}.
 *
 * <p>The methods are called by many threads at once, in the path of each task, so they should be
 * quick. What one throws is logged, and harms nothing. A task is given as it was submitted: for
 * {@code submit}, that is its future.
 */
public interface PoolMonitor {
  /** The monitor of a pool that has none. */
  PoolMonitor NONE = new PoolMonitor() {};

  /** Called on the submitter, once for each submission. The task may have started by then. */
  default void taskAccepted(ThreadPool pool, Runnable task) {}

  /** Called on the submitter, for each task that {@link PoolStats#refused} counts. */
  default void taskRefused(ThreadPool pool, Runnable task) {}

  /**
   * Called on the pool's thread before each run of a task.
   *
   * @param waitNanos the time since it was accepted, or came due, or ended its back-off
   */
  default void taskStarted(ThreadPool pool, Runnable task, long waitNanos) {}

  /**
   * Called on the same thread after that run.
   *
   * @param failure what the task failed with; null if it succeeded, was cancelled or will be
   *     retried
   */
  default void taskEnded(
      ThreadPool pool, Runnable task, long waitNanos, long runNanos, @Nullable Throwable failure) {}

  /** Called on a new thread of the pool, before its first task. */
  default void threadStarted(ThreadPool pool, Thread thread) {}

  /** Called on a thread of the pool, after its last task. */
  default void threadEnded(ThreadPool pool, Thread thread) {}

  /** Returns a monitor that tells this one and then the other, even if this one throws. */
  default PoolMonitor andThen(PoolMonitor other) {
    requireNonNull(other, "other is null");
    return equals(NONE) ? other : other.equals(NONE) ? this : new MonitorPair(this, other);
  }

  /**
   * Returns a monitor that gives Java Flight Recorder the events {@code dev.bobbin.Refusal}, {@code
   * dev.bobbin.SlowTask} and {@code dev.bobbin.LongWait}.
   *
   * @param slowRun the run time from which a task is slow
   * @param longWait the time in the queue from which a wait is long
   */
  static PoolMonitor flightRecorder(Duration slowRun, Duration longWait) {
    return new FlightRecorderMonitor(slowRun, longWait);
  }
}
