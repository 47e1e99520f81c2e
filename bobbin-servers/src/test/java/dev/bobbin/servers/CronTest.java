package dev.bobbin.servers;

import static org.assertj.core.api.Assertions.assertThat;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import dev.bobbin.ManualTime;
import dev.bobbin.Schedule;
import dev.bobbin.ThreadPool;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.scheduling.support.CronExpression;

class CronTest {
  private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

  @Test
  void springsExpression() {
    expectWeekdaysAtNine(Schedule.of(BERLIN, CronExpression.parse("0 0 9 * * MON-FRI")::next));
  }

  @Test
  void cronUtils() {
    CronParser unix = new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));
    ExecutionTime times = ExecutionTime.forCron(unix.parse("0 9 * * MON-FRI"));

    expectWeekdaysAtNine(Schedule.of(BERLIN, time -> times.nextExecution(time).orElse(null)));
  }

  /** Over a weekend on which summer time begins. */
  private static void expectWeekdaysAtNine(Schedule schedule) {
    ManualTime time = new ManualTime(Instant.parse("2027-03-25T12:00:00Z"));
    List<String> runs = new ArrayList<>();
    try (ThreadPool pool = ThreadPool.builder("cron").timeSource(time).build()) {
      pool.task(() -> runs.add(time.instant().toString())).repeat(schedule);

      time.runFor(Duration.ofDays(5));
    }

    assertThat(runs)
        .containsExactly("2027-03-26T08:00:00Z", "2027-03-29T07:00:00Z", "2027-03-30T07:00:00Z");
  }
}
