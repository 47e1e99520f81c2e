package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bobbin.internal.support.Reporter;
import java.io.IOException;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class NamedTaskTest extends TaskOptionsFixture {
  private static final String NAME = "invoice \"17\"\nERROR";
  private static final String QUOTED = Reporter.quote(NAME);

  private final ThreadPool pool = pool(onManualTime().threads(1));

  @Test
  void workersAndTheDiagnosisShowIt() {
    Task<?> task = pool.task(blocker()).name(NAME).submit();
    waitUntil(() -> blocked.get() == 1);

    assertThat(pool.workers().getFirst().task()).hasValue(NAME);
    assertThat(pool.diagnose()).contains("(" + QUOTED + ")");
    assertThat(task).hasToString("Task " + QUOTED + "[RUNNING]");
  }

  @Test
  void stopReportShowsIt() {
    stubborn(pool, "stuck").name(NAME).submit();
    named(pool, "queued").name("next").submit();
    awaitStarts(1);

    assertThat(pool.stop(Duration.ZERO).toString())
        .contains("Cancelled: \"next\", " + QUOTED, ", in task " + QUOTED);
  }

  @Test
  void runTimeoutShowsIt() {
    Task<String> task = hanging(pool, "slow").name(NAME).runTimeout(SECOND).submit();
    awaitStarts(1);

    time.advance(SECOND);

    assertFailureOf(task)
        .hasMessageContaining("attempt 1 of task " + QUOTED + " at its run timeout of PT1S");
  }

  @Test
  void logOfAnUnreadFailureShowsIt() throws Exception {
    failing(pool, "task", 1).name(NAME).submit();

    finish(pool);

    assertThat(logged)
        .anyMatch(line -> line.getMessage().contains("a task, " + QUOTED + ", that failed"));
  }

  @Test
  void diagnosisSaysWhenMostRecentTasksFailed() throws Exception {
    for (int task = 0; task < 30; task++) {
      assertFailureOf(failing(pool, "task", 1).name("job " + task).submit())
          .isInstanceOf(IOException.class);
    }
    assertThat(pool.awaitIdle(HOUR)).isTrue();
    assertThat(pool.diagnose())
        .endsWith(
            "20 of the last 20 tasks failed, the latest, \"job 29\", with \"java.io.IOException: attempt 1\"");

    IntStream.range(0, 10).forEach(_ -> pool.execute(NOTHING));

    assertThat(pool.awaitIdle(HOUR)).isTrue();
    assertThat(pool.diagnose()).doesNotContain("failed");
  }

  @Test
  void blankNameIsRefused() {
    assertThatThrownBy(() -> pool.task(NOTHING).name(" ")).hasMessage("name: \" \" is blank");
  }
}
