package dev.bobbin.benchmarks;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.bobbin.Pools;
import dev.bobbin.Schedule;
import dev.bobbin.ThreadPool;
import io.netty.util.HashedWheelTimer;
import io.netty.util.Timeout;
import io.netty.util.TimerTask;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;

/** What the timer benchmarks need of a scheduler. Times are in nanoseconds. */
interface TimerService {
  Object schedule(Job task, long delay);

  /** Runs a task at a fixed rate. */
  Object repeat(Job task, long period);

  void cancel(Object handle);

  void close();

  /** Returns the same by way of {@code task(…)}. The peers have no second way. */
  default TimerService withOptions() {
    return this;
  }

  /** A task that Netty takes as it is, so that it pays for no wrapper. */
  interface Job extends Runnable, TimerTask {
    @Override
    default void run(Timeout timeout) {
      run();
    }
  }

  static TimerService open(Contender contender, int threads) throws Exception {
    return switch (contender) {
      case BOBBIN -> new Standard(Pools.scheduled("bench", threads));
      case NETTY -> new Netty(new HashedWheelTimer(1, MILLISECONDS));
      case JDK_SCHEDULED -> {
        ScheduledThreadPoolExecutor jdk = new ScheduledThreadPoolExecutor(threads);
        jdk.setRemoveOnCancelPolicy(true);
        yield new Standard(jdk);
      }
      default -> new Standard((ScheduledExecutorService) contender.service(threads));
    };
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The future is the handle.
  record WithOptions(ThreadPool pool) implements TimerService {
    @Override
    public Object schedule(Job task, long delay) {
      return pool.task(task).delay(Duration.ofNanos(delay)).submit();
    }

    @Override
    public Object repeat(Job task, long period) {
      return pool.task(task).repeat(Schedule.every(Duration.ofNanos(period)));
    }

    @Override
    public void cancel(Object handle) {
      ((Future<?>) handle).cancel(false);
    }

    @Override
    public void close() {
      pool.shutdownNow();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The future is the handle.
  record Standard(ScheduledExecutorService scheduler) implements TimerService {
    @Override
    public TimerService withOptions() {
      return scheduler instanceof ThreadPool pool ? new WithOptions(pool) : this;
    }

    @Override
    public Object schedule(Job task, long delay) {
      return scheduler.schedule(task, delay, NANOSECONDS);
    }

    @Override
    public Object repeat(Job task, long period) {
      return scheduler.scheduleAtFixedRate(task, period, period, NANOSECONDS);
    }

    @Override
    public void cancel(Object handle) {
      ((Future<?>) handle).cancel(false);
    }

    @Override
    public void close() {
      scheduler.shutdownNow();
    }
  }

  record Netty(HashedWheelTimer timer) implements TimerService {
    @Override
    public Object schedule(Job task, long delay) {
      return timer.newTimeout(task, delay, NANOSECONDS);
    }

    @Override
    public Object repeat(Job task, long period) {
      Repeating repeating = new Repeating(task, period);
      timer.newTimeout(repeating, period, NANOSECONDS);
      return repeating;
    }

    @Override
    public void cancel(Object handle) {
      if (handle instanceof Repeating repeating) {
        repeating.cancelled = true;
      } else {
        ((Timeout) handle).cancel();
      }
    }

    @Override
    public void close() {
      timer.stop();
    }
  }

  /** Netty has no periodic timer. Its users schedule the next run from each, as this does. */
  final class Repeating implements TimerTask {
    private final Job task;
    private final long period;
    private volatile boolean cancelled;

    Repeating(Job task, long period) {
      this.task = task;
      this.period = period;
    }

    @Override
    public void run(Timeout timeout) {
      if (!cancelled) {
        task.run();
        timeout.timer().newTimeout(this, period, NANOSECONDS);
      }
    }
  }
}
