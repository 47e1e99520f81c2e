package dev.bobbin.benchmarks;

import java.io.IOException;
import java.util.concurrent.ThreadLocalRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Times one {@link Server}. Each of JMH's threads is a client that sends its next request when the
 * last is answered, so the latencies are those of a closed loop.
 */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the fields.
public class ServerBenchmarks {
  private static final String QUICK = "quick";
  private static final String SLOW = "slow";
  private static final int SLOW_MILLIS = 5;

  @Param("TOMCAT")
  public Server subject;

  @Param("BOBBIN")
  public Contender contender;

  @Param("200")
  public int threads;

  private Server.Open server;

  @Setup
  public void open() throws Exception {
    server = subject.open(contender, threads, ServerBenchmarks::echo);
  }

  @TearDown
  public void close() throws Exception {
    server.closer().close();
  }

  @Benchmark
  public void trivial(Visitor visitor) throws IOException {
    exchange(visitor.client, QUICK);
  }

  @Benchmark
  public void blocking(Visitor visitor) throws IOException {
    exchange(visitor.client, SLOW);
  }

  static void exchange(Server.Client client, String kind) throws IOException {
    String text = kind + ThreadLocalRandom.current().nextInt();
    long start = System.nanoTime();
    String answer = client.ask(text);
    Latencies.record(System.nanoTime() - start);
    if (!answer.equals(text)) {
      throw new IOException("Sent " + text + ", but got back " + answer);
    }
  }

  private static String echo(String text) {
    if (text.startsWith(SLOW)) {
      PoolBenchmarks.sleep(SLOW_MILLIS);
    }
    return text;
  }

  /** One thread's client. */
  @State(Scope.Thread)
  public static class Visitor {
    private Server.Client client;

    @Setup
    public void arrive(ServerBenchmarks benchmarks) throws Exception {
      client = benchmarks.server.connector().call();
    }

    @TearDown
    public void leave() throws IOException {
      client.close();
    }
  }
}
