package dev.bobbin.benchmarks;

import static dev.bobbin.benchmarks.Contender.BOBBIN;
import static dev.bobbin.benchmarks.Contender.JDK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.bobbin.benchmarks.Scenario.Figure;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Checks the harness for scenarios. Nothing here is timed. */
class OverloadBenchTest {
  @Test
  void scenariosArePrintedWithoutTheTablesOfCosts() {
    StringWriter out = new StringWriter();

    int status =
        Bench.command()
            .setOut(new PrintWriter(out))
            .setErr(new PrintWriter(new StringWriter()))
            .execute("--scale=0.02", "goodput-10x-long", "overload-quiet", "overload-tenants");

    assertThat(status).isZero();
    assertThat(out.toString()).doesNotContain("Cost in ns");
    assertThat(out.toString().lines())
        .filteredOn(line -> line.startsWith("| overload-"))
        .hasSize(6)
        .allMatch(line -> line.matches(".*(\\| +[\\d,.]+ ){2}\\|.*"));
  }

  @ParameterizedTest
  @EnumSource
  void runTimesHaveTheMeanThatTheLoadIsWorkedOutFrom(Traffic.RunTimes runTimes) {
    Random random = new Random(1);
    LongStream nanos = LongStream.generate(() -> runTimes.nextNanos(random)).limit(100_000);
    assertThat(nanos.average().orElseThrow()).isCloseTo(1e7, withinPercentage(5));
  }

  @Test
  void backlogIsRunToItsEnd() {
    List<Figure> figures =
        new RateBacklog(2, 10, Duration.ofMillis(5)).play(BOBBIN, Duration.ofMillis(10));
    assertThat(figures).allMatch(figure -> figure.value() > 0);
  }

  @Test
  void windowsSlideAndTheFirstBurstDoesNotFlatterTheRate() {
    RateBacklog twoIn100 = new RateBacklog(1, 2, Duration.ofNanos(100));
    assertThat(twoIn100.figures(new long[] {0, 1, 100, 101, 250}))
        .extracting(Figure::value)
        .containsExactly(80.0, 2.0);
    assertThat(twoIn100.figures(new long[] {200, 0, 99, 101, 198}))
        .extracting(Figure::value)
        .containsExactly(100.0, 3.0);
  }

  @Test
  void tableHoldsBobbinAloneToEachTarget() {
    List<Figure> bobbin =
        List.of(new Figure("a", 91).atLeast(90), new Figure("b", 3).atMost(2), new Figure("c", 1));
    List<Figure> jdk =
        List.of(new Figure("a", 5).atLeast(90), new Figure("b", 1).atMost(2), new Figure("c", 7));

    String table = Tables.scenarios(Map.of("row", Map.of(BOBBIN, bobbin, JDK, jdk)));

    assertThat(table.replace(" ", "").lines().skip(2))
        .containsExactly(
            "|row|a|91.0|5.0|atleast90|yes|", "|row|b|3.0|1.0|atmost2|NO|", "|row|c|1.0|7.0|-|-|");
  }
}
