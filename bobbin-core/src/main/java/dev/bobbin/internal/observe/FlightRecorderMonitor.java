package dev.bobbin.internal.observe;

import dev.bobbin.PoolMonitor;
import dev.bobbin.ThreadPool;
import dev.bobbin.internal.futures.Wrapper;
import dev.bobbin.internal.support.Durations;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** See {@link PoolMonitor#flightRecorder}. */
@SuppressWarnings("ThreadLocalUsage") // Two monitors on one pool must not share it.
public final class FlightRecorderMonitor implements PoolMonitor {
  /** Each thread's running bodies, innermost first. A future clears its own when it ends. */
  private final ThreadLocal<Deque<Object>> bodies = ThreadLocal.withInitial(ArrayDeque::new);

  private final long slowRunNanos;
  private final long longWaitNanos;

  public FlightRecorderMonitor(Duration slowRun, Duration longWait) {
    slowRunNanos = Durations.positiveNanos("slowRun", slowRun);
    longWaitNanos = Durations.positiveNanos("longWait", longWait);
    FlightEvents.register();
  }

  @Override
  public void taskRefused(ThreadPool pool, Runnable task) {
    FlightEvents.refusal(pool, task);
  }

  @Override
  public void taskStarted(ThreadPool pool, Runnable task, long waitNanos) {
    bodies.get().push(Wrapper.innermost(task));
    if (waitNanos >= longWaitNanos) {
      FlightEvents.longWait(pool.name(), task, waitNanos);
    }
  }

  @Override
  public void taskEnded(
      ThreadPool pool, Runnable task, long waitNanos, long runNanos, @Nullable Throwable failure) {
    Object body = Objects.requireNonNullElse(bodies.get().poll(), task);
    if (runNanos >= slowRunNanos) {
      FlightEvents.slowTask(pool.name(), body, runNanos);
    }
  }
}
