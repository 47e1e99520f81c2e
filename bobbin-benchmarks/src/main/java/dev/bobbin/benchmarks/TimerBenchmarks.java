package dev.bobbin.benchmarks;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.bobbin.benchmarks.TimerService.Job;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** The timed code for schedulers. Each method is one round of {@link #batch} timers or runs. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the fields.
public class TimerBenchmarks {
  static final int RUNS_EACH = 10;

  private static final long MILLISECOND = MILLISECONDS.toNanos(1);
  private static final long MINUTE = SECONDS.toNanos(60);

  @Param("BOBBIN")
  public Contender contender;

  @Param("2")
  public int threads;

  @Param("1000")
  public int batch;

  private TimerService timers;

  @Setup
  public void open() throws Exception {
    timers = TimerService.open(contender, threads);
  }

  @TearDown
  public void close() {
    timers.close();
  }

  /** Cancels the oldest pending timer and schedules a new one, for each that is pending. */
  @Benchmark
  public void timeouts(Pending pending) {
    Object[] handles = pending.handles;
    for (int i = 0; i < handles.length; i++) {
      timers.cancel(handles[i]);
      handles[i] = scheduleTimeout();
    }
  }

  @Benchmark
  public void fire() throws InterruptedException {
    fireOn(timers);
  }

  @Benchmark
  public void fireWithOptions() throws InterruptedException {
    fireOn(timers.withOptions());
  }

  private void fireOn(TimerService service) throws InterruptedException {
    CountDownLatch left = new CountDownLatch(batch);
    Job task = left::countDown;
    for (int i = 0; i < batch; i++) {
      service.schedule(task, between(1, 5 * MILLISECOND));
    }
    left.await();
  }

  /** The period is shorter than any scheduler needs for one run of all, so none ever waits. */
  @Benchmark
  public void periodic() throws InterruptedException {
    repeatOn(timers);
  }

  @Benchmark
  public void periodicWithOptions() throws InterruptedException {
    repeatOn(timers.withOptions());
  }

  private void repeatOn(TimerService service) throws InterruptedException {
    CountDownLatch left = new CountDownLatch(batch);
    Job task = left::countDown;
    Object[] handles = new Object[batch / RUNS_EACH];
    Arrays.setAll(handles, _ -> service.repeat(task, MILLISECOND));
    left.await();
    Arrays.stream(handles).forEach(service::cancel);
  }

  @Benchmark
  public void lateness(PoolBenchmarks.RoundTotals totals) {
    long[] late = new long[batch];
    for (int i = 0; i < batch; i++) {
      CompletableFuture<Long> ran = new CompletableFuture<>();
      long delay = between(MILLISECOND, 3 * MILLISECOND);
      long due = System.nanoTime() + delay;
      timers.schedule(() -> ran.complete(System.nanoTime()), delay);
      late[i] = ran.join() - due;
    }
    Arrays.sort(late);
    if (late[0] < 0) {
      throw new IllegalStateException(contender + " fired " + -late[0] + " ns early");
    }
    totals.waitNanos += (double) late[batch / 2];
    totals.rounds++;
  }

  private Object scheduleTimeout() {
    return timers.schedule(() -> {}, between(MINUTE, 2 * MINUTE));
  }

  private static long between(long least, long most) {
    return least + (long) (ThreadLocalRandom.current().nextFloat() * (most - least));
  }

  /** One submitter's timeouts. */
  @State(Scope.Thread)
  public static class Pending {
    Object[] handles;

    @Setup
    public void fill(TimerBenchmarks benchmarks) {
      handles = new Object[benchmarks.batch];
      Arrays.setAll(handles, _ -> benchmarks.scheduleTimeout());
    }
  }
}
