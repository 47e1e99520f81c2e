package dev.bobbin.benchmarks;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;

/** The timed code. Each method is one round of {@link #batch} tasks, and waits for the last. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the fields.
public class PoolBenchmarks {
  /** About 0.7 µs on the machine of docs/performance.md. */
  private static final int SMALL_WORK_TOKENS = 400;

  @Param("BOBBIN")
  public Contender contender;

  @Param("2")
  public int threads;

  @Param("10000")
  public int batch;

  private Contender.Open pool;
  private Executor executor;

  @Setup
  public void open() throws Exception {
    pool = contender.open(threads);
    executor = pool.executor();
  }

  @TearDown
  public void close() throws Exception {
    pool.closer().close();
  }

  @Benchmark
  public void flood() throws InterruptedException {
    CountDownLatch left = new CountDownLatch(batch);
    executeBatch(left::countDown, left);
  }

  @Benchmark
  public void smallWork() throws InterruptedException {
    CountDownLatch left = new CountDownLatch(batch);
    executeBatch(
        () -> {
          Blackhole.consumeCPU(SMALL_WORK_TOKENS);
          left.countDown();
        },
        left);
  }

  @Benchmark
  public int futures() throws Exception {
    return Round.sum(Round.submitAll(batch, i -> pool.submitter().apply(Round.ONE)));
  }

  @Benchmark
  public int roundTrip() throws Exception {
    return pool.submitter().apply(() -> 1).get();
  }

  @Benchmark
  public int crowded(Crowd unused) throws Exception {
    return roundTrip();
  }

  @Benchmark
  public int chains() {
    return new Chains(executor, batch).built();
  }

  @Benchmark
  public int loops() throws InterruptedException {
    return new Chains(executor, batch).looping();
  }

  @Benchmark
  public void mixed() throws InterruptedException {
    CountDownLatch left = new CountDownLatch(batch);
    Runnable quick = left::countDown;
    Runnable slow = sleeper(left);
    for (int i = 0; i < batch; i++) {
      executor.execute(i % 100 == 0 ? slow : quick);
    }
    left.await();
  }

  @Benchmark
  public void blocking() throws InterruptedException {
    CountDownLatch left = new CountDownLatch(batch);
    executeBatch(sleeper(left), left);
  }

  @Benchmark
  public void rampUp(Ramp ramp) throws InterruptedException {
    CountDownLatch started = new CountDownLatch(batch);
    CompletableFuture<Boolean> release = ramp.release;
    executeBatch(
        () -> {
          started.countDown();
          release.join();
        },
        started);
  }

  @Benchmark
  public void sparse(RoundTotals totals, Rehearsal unused) throws InterruptedException {
    trickle(totals, TimeUnit.MILLISECONDS.toNanos(1));
  }

  private void trickle(RoundTotals totals, long gapNanos) throws InterruptedException {
    long[] waits = new long[batch];
    CountDownLatch left = new CountDownLatch(batch);
    long cpuBefore = cpuNanosOfAllThreads();
    for (int i = 0; i < batch; i++) {
      int index = i;
      long submitted = System.nanoTime();
      executor.execute(() -> {
        waits[index] = System.nanoTime() - submitted;
        left.countDown();
      });
      sleepNanos(gapNanos);
    }
    left.await();
    totals.cpuNanos += (double) (cpuNanosOfAllThreads() - cpuBefore) / batch;
    Arrays.sort(waits);
    totals.waitNanos += (double) waits[batch / 2];
    totals.rounds++;
  }

  private void executeBatch(Runnable task, CountDownLatch left) throws InterruptedException {
    Round.executeAll(batch, executor, task);
    left.await();
  }

  private static Runnable sleeper(CountDownLatch left) {
    return () -> {
      sleep(1);
      left.countDown();
    };
  }

  static void sleep(int millis) {
    sleepNanos(TimeUnit.MILLISECONDS.toNanos(millis));
  }

  /** In a loop, as a pool may leave a permit behind that would cut one park short. */
  static void sleepNanos(long nanos) {
    long end = System.nanoTime() + nanos;
    for (long left = nanos; left > 0; left = end - System.nanoTime()) {
      LockSupport.parkNanos(left);
    }
  }

  static long cpuNanosOfAllThreads() {
    ThreadMXBean bean = ManagementFactory.getThreadMXBean();
    return Arrays.stream(bean.getAllThreadIds()).map(bean::getThreadCpuTime).sum();
  }

  /** Threads that keep every core busy. */
  @State(Scope.Benchmark)
  public static class Crowd {
    private volatile boolean dispersed;

    @Setup
    public void gather() {
      for (int i = 0; i < Runtime.getRuntime().availableProcessors(); i++) {
        new Thread(
                () -> {
                  while (!dispersed) {
                    Blackhole.consumeCPU(SMALL_WORK_TOKENS);
                  }
                })
            .start();
      }
    }

    @TearDown
    public void disperse() {
      dispersed = true;
    }
  }

  /** Holds the tasks of a round, then lets the threads go idle again, outside the timing. */
  @State(Scope.Benchmark)
  public static class Ramp {
    private static final int SETTLE_MILLIS = 5;

    CompletableFuture<Boolean> release = new CompletableFuture<>();

    @TearDown(Level.Invocation)
    public void settle() throws InterruptedException {
      release.complete(true);
      release = new CompletableFuture<>();
      Thread.sleep(SETTLE_MILLIS);
    }
  }

  /** A quicker trickle first: at one task a millisecond, compiling the pool's code takes 15 s. */
  @State(Scope.Benchmark)
  public static class Rehearsal {
    static final int TASKS = 20_000;

    /** Long enough for every pool's workers to fall asleep. */
    static final long GAP_NANOS = 50_000;

    @Setup
    public void play(PoolBenchmarks benchmarks) throws InterruptedException {
      for (int tasks = 0; tasks < TASKS; tasks += benchmarks.batch) {
        benchmarks.trickle(new RoundTotals(), GAP_NANOS);
      }
    }
  }

  /** Sums, over the rounds, of the CPU time per task and of the median wait. */
  @State(Scope.Thread)
  @AuxCounters(AuxCounters.Type.EVENTS)
  public static class RoundTotals {
    public double cpuNanos;
    public double waitNanos;
    public double rounds;

    @Setup(Level.Iteration)
    public void reset() {
      cpuNanos = 0;
      waitNanos = 0;
      rounds = 0;
    }
  }
}
