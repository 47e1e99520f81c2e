package dev.bobbin.benchmarks;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Times one {@link Round}. It has {@link #batch} tasks, and waits for the last. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the fields.
public class RoundBenchmarks {
  @Param("KEYS_FEW")
  public String subject;

  @Param("BOBBIN")
  public Contender contender;

  @Param("2")
  public int threads;

  @Param("100")
  public int batch;

  private Round round;

  @Setup
  public void open() throws Exception {
    round = Workloads.subjectOf(subject, Round.Subject.class).open(contender, threads, batch);
  }

  @TearDown
  public void close() throws Exception {
    round.closer().close();
  }

  @Benchmark
  public int round() throws Exception {
    return round.body().call();
  }
}
