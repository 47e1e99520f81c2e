package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real recording holds the refusals, the slow tasks and the long waits, and nothing else. */
class FlightRecorderTest extends TaskOptionsFixture {
  @TempDir Path folder;

  @Test
  void eventsNameThePoolAndTheTask() throws Exception {
    List<RecordedEvent> events = recordSaturation(PoolMonitor.flightRecorder(INSTANT, INSTANT));

    assertThat(events)
        .allMatch(event -> event.getString("pool").equals("test"))
        .allMatch(event -> event.getString("task").equals("dev.bobbin.PoolFixture (lambda)"));
    assertThat(named(events, "SlowTask"))
        .hasSize(2)
        .allMatch(event -> event.getDuration("runTime").toNanos() > 0);
    assertThat(named(events, "LongWait"))
        .isNotEmpty()
        .allMatch(event -> event.getDuration("waitTime").toNanos() > 0);
    RecordedEvent refusal = named(events, "Refusal").get(0);
    assertThat(refusal.getInt("queueSize")).isOne();
    assertThat(refusal.getStackTrace().getFrames())
        .anyMatch(frame -> frame.getMethod().getName().equals("fill"));
  }

  @Test
  void tasksUnderTheLimitsLeaveNoEvent() throws Exception {
    assertThat(recordSaturation(PoolMonitor.flightRecorder(HOUR, HOUR)))
        .map(event -> event.getEventType().getName())
        .containsExactly("dev.bobbin.Refusal");
  }

  @Test
  void badLimitIsRefusedByName() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> PoolMonitor.flightRecorder(HOUR, Duration.ZERO))
        .withMessage("longWait: PT0S is not positive");
  }

  private List<RecordedEvent> recordSaturation(PoolMonitor monitor) throws Exception {
    Path file = folder.resolve("pool.jfr");
    try (Recording recording = new Recording()) {
      recording.start();
      ThreadPool pool = pool(builder().threads(1).queueCapacity(1).monitor(monitor));
      pool.submit(blocker());
      fill(pool);
      finish(pool);
      recording.dump(file);
    }
    return named(RecordingFile.readAllEvents(file), "");
  }

  private static List<RecordedEvent> named(List<RecordedEvent> events, String name) {
    return events.stream()
        .filter(event -> event.getEventType().getName().startsWith("dev.bobbin." + name))
        .toList();
  }
}
