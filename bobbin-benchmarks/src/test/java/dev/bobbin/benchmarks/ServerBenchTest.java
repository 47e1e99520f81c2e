package dev.bobbin.benchmarks;

import static dev.bobbin.benchmarks.BenchTest.workload;
import static dev.bobbin.benchmarks.Contender.BOBBIN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.tuple;

import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.openjdk.jmh.results.ScalarResult;

/** Checks the harness for servers. Nothing here is timed. */
class ServerBenchTest {
  @ParameterizedTest
  @EnumSource
  void handlerRunsOnBobbinOnlyWhenBobbinIsTheContender(Server server) throws Exception {
    assertThat(handlersThread(server, BOBBIN)).startsWith("bench-");
    assertThat(handlersThread(server, server.stock())).matches("(http-nio|qtp|grpc-default).*");
  }

  @Test
  void connectionIsKeptAliveThroughBothHandlers() throws Exception {
    ServerBenchmarks benchmarks = new ServerBenchmarks();
    benchmarks.subject = Server.TOMCAT;
    benchmarks.contender = BOBBIN;
    benchmarks.threads = 16;
    benchmarks.open();
    ServerBenchmarks.Visitor visitor = new ServerBenchmarks.Visitor();
    try {
      visitor.arrive(benchmarks);
      // By default Tomcat closes a connection after 100.
      for (int i = 0; i < 110; i++) {
        benchmarks.trivial(visitor);
      }
      benchmarks.blocking(visitor);
      visitor.leave();
    } finally {
      benchmarks.close();
    }
  }

  @Test
  void wrongAnswerFailsTheRun() {
    assertThatIOException()
        .isThrownBy(() -> ServerBenchmarks.exchange(text -> "other", "quick"))
        .withMessageContaining("got back other");
  }

  @Test
  void errorStatusFailsTheRun() throws Exception {
    Server.Open server =
        Server.JETTY.open(
            BOBBIN,
            100,
            text -> {
              throw new IllegalStateException(text);
            });
    try (Server.Client client = server.connector().call()) {
      assertThatIOException().isThrownBy(() -> client.ask("x")).withMessageContaining("500");
    } finally {
      server.closer().close();
    }
  }

  @Test
  void percentilesAreThoseOfOneIteration() {
    Latencies latencies = new Latencies();
    Latencies.record(1_000_000);
    latencies.beforeIteration(null, null);
    LongStream.rangeClosed(1, 1_001).forEach(Latencies::record);

    assertThat(latencies.afterIteration(null, null, null))
        .extracting(ScalarResult::getLabel, ScalarResult::getScore)
        .containsExactly(tuple("P50", 501.0), tuple("P99", 991.0), tuple("P99_9", 1_000.0));
  }

  @Test
  void tableGivesThroughputAndP99ForBothSides() {
    Standing standing = new Standing(workload("server-grpc-blocking"));
    assertThat(standing.workload.contenders()).containsExactly(BOBBIN, Contender.GRPC);
    standing.add(Contender.GRPC, new Trial(100_000, 0, Map.of(Percentile.P99, 9e6)));
    standing.add(BOBBIN, new Trial(80_000, 0, Map.of(Percentile.P99, 7.5e6)));

    String table = Tables.servers(List.of(new Standing(workload("flood")), standing));

    assertThat(table.replace(" ", "").lines().skip(2))
        .containsExactly("|server-grpc-blocking|64|10,000|12,500|1.25x|9.00|7.50|");
  }

  private static String handlersThread(Server server, Contender contender) throws Exception {
    Server.Open open = server.open(contender, 100, text -> Thread.currentThread().getName());
    try (Server.Client client = open.connector().call()) {
      return client.ask("who");
    } finally {
      open.closer().close();
    }
  }
}
