package dev.bobbin.cluster;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class EmbeddedTest extends WorkerContract {
  @Override
  ClusterQueue open(ClusterQueueBuilder builder) {
    return closing(builder.embedded());
  }

  @Test
  void buildersRefuseBadValues() {
    ClusterQueue queue = open();

    assertThatThrownBy(() -> ClusterQueue.builder(" ")).hasMessageContaining("queue name");
    assertThatThrownBy(() -> builder().capacity(0)).hasMessage("capacity: 0 is less than 1");
    assertThatThrownBy(() -> builder().keepResults(Duration.ZERO))
        .hasMessageContaining("less than");
    assertThatThrownBy(() -> queue.task(ECHO, "").id("\ud83d")).hasMessageContaining("half a");
    assertThatThrownBy(() -> queue.task(ECHO, "").delay(Duration.ofSeconds(Long.MAX_VALUE)))
        .hasMessageContaining("ten years");
    assertThatThrownBy(() -> queue.worker().start()).hasMessageContaining("no handler");
    assertThatThrownBy(() -> worker(queue).handle(ECHO, (text, attempt) -> text))
        .hasMessageContaining("already has a handler");
  }
}
