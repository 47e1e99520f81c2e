package dev.bobbin.stress.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.stress.Depth;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class SoakTest {
  private static final int TASKS = Depth.times(2_000_000);

  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();
  private final CommandLine command =
      Soak.command().setOut(new PrintWriter(out)).setErr(new PrintWriter(err));

  @Test
  void everyTaskHasOneFateOnPlatformThreads() {
    assertThat(tasksPassedBy("--tasks=" + TASKS, "--seed=1")).isGreaterThanOrEqualTo(TASKS);
    assertThat(out.toString()).contains("Seed 1", "heap after GC", "handed back");
  }

  @Test
  void everyTaskHasOneFateOnVirtualThreads() {
    assertThat(tasksPassedBy("--tasks=" + TASKS, "--seed=1", "--virtual"))
        .isGreaterThanOrEqualTo(TASKS);
  }

  @Test
  void soakEndsWhenItsTimeIsUp() {
    assertThat(tasksPassedBy("0.1s")).isPositive();
  }

  @Test
  void countersHoldAtASmallCount() {
    assertThat(tasksPassedBy("--counters", "--tasks=" + TASKS)).isGreaterThan(TASKS);
  }

  @ParameterizedTest
  @CsvSource({
    "30s, 30",
    "5m, 300",
    "2H, 7200",
    "PT30S, 30",
    "pt30s, 30",
    "' 30 S ', 30",
    "1h 30m, 5400",
    "P1D, 86400"
  })
  void durationIsReadAsTyped(String typed, long seconds) {
    command.parseArgs(typed);
    assertThat(command.<Soak>getCommand().duration).isEqualTo(Duration.ofSeconds(seconds));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          soon                   | 'soon' is not a duration such as 30s
          30                     | '30' is not a duration
          500ms                  | '500ms' is not a duration
          1 5m                   | '1 5m' is not a duration
          ""                     | '' is not a duration
          99999999999999999999h  | is not a duration
          0s                     | '0s' is not a positive duration
          PT-5S                  | 'PT-5S' is not a positive duration
          --tasks=0              | --tasks must be positive
          --tasks=many           | 'many' is not a long
          5m,--tasks=1           | take no duration
          5m,--counters          | take no duration
          """)
  void badInputIsExplained(String arguments, String complaint) {
    assertThat(command.execute(arguments.split(","))).isEqualTo(2);
    assertThat(err.toString()).contains(complaint);
    assertThat(out.toString()).isEmpty();
  }

  private long tasksPassedBy(String... arguments) {
    int exitCode = command.execute(arguments);
    assertThat(exitCode).as("exit code, after %s", err).isZero();
    String verdict = out.toString().substring(out.toString().indexOf("Passed"));
    return Long.parseLong(verdict.substring(0, verdict.indexOf(" tasks")).replaceAll("\\D", ""));
  }
}
