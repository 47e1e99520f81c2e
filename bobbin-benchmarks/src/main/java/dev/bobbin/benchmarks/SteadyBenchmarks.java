package dev.bobbin.benchmarks;

import dev.bobbin.benchmarks.PoolBenchmarks.Rehearsal;
import dev.bobbin.benchmarks.PoolBenchmarks.RoundTotals;
import java.lang.management.ManagementFactory;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Empty tasks at a {@link SteadyRate}. The cost is the CPU time of the pool's threads plus the
 * submitter's time inside {@code execute}. The submitter's busy wait for an arrival is left out.
 */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the fields.
public class SteadyBenchmarks {
  @Param("steady-random-5k")
  public String subject;

  @Param("BOBBIN")
  public Contender contender;

  @Param("8")
  public int threads;

  @Param("1000")
  public int batch;

  private Contender.Open pool;
  private SteadyRate rate;

  /** Continues from round to round, as one round alone has too few gaps to meet the mean rate. */
  private Arrivals arrivals;

  @Setup
  public void open() throws Exception {
    rate = Workloads.subjectOf(subject, SteadyRate.class);
    arrivals = new Arrivals(rate.pattern(), rate.meanGapNanos());
    pool = contender.open(threads);
  }

  @TearDown
  public void close() throws Exception {
    pool.closer().close();
  }

  @Benchmark
  public void steady(RoundTotals totals, SteadyRehearsal unused) throws InterruptedException {
    totals.cpuNanos += cpuNanosPerTask(arrivals, batch);
    totals.rounds++;
  }

  private double cpuNanosPerTask(Arrivals times, int tasks) throws InterruptedException {
    Executor executor = pool.executor();
    CountDownLatch left = new CountDownLatch(tasks);
    Runnable task = left::countDown;
    long inExecute = 0;
    long cpuBefore = cpuNanosOfOtherThreads();
    long due = System.nanoTime();
    for (int i = 0; i < tasks; i++) {
      due = times.awaitNext(due);
      inExecute += nanosToExecute(executor, task);
    }
    left.await();
    return (double) (cpuNanosOfOtherThreads() - cpuBefore + inExecute) / tasks;
  }

  /** Elapsed time, as reading a thread's CPU clock is a system call that can outlast the call. */
  private static long nanosToExecute(Executor executor, Runnable task) {
    long start = System.nanoTime();
    executor.execute(task);
    return System.nanoTime() - start;
  }

  /** In the JVM of a trial, only the pool's threads run beside the submitter. */
  private static long cpuNanosOfOtherThreads() {
    return PoolBenchmarks.cpuNanosOfAllThreads()
        - ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
  }

  /** A {@link Rehearsal} in the row's own pattern, and never slower than the row. */
  @State(Scope.Benchmark)
  public static class SteadyRehearsal {
    @Setup
    public void play(SteadyBenchmarks benchmarks) throws InterruptedException {
      double gapNanos = Math.min(benchmarks.rate.meanGapNanos(), Rehearsal.GAP_NANOS);
      Arrivals quicker = new Arrivals(benchmarks.rate.pattern(), gapNanos);
      for (int tasks = 0; tasks < Rehearsal.TASKS; tasks += benchmarks.batch) {
        benchmarks.cpuNanosPerTask(quicker, benchmarks.batch);
      }
    }
  }
}
