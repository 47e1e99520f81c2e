package dev.bobbin.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.cluster.TaskFailedException.Reason;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StoredFormatTest extends Fixture {
  private static final String PREFIX = "bobbin:1:{orders%3A+eu}:";
  private static final TaskType<Order, String> PRICE =
      TaskType.of("price", Order.class, String.class);

  private Admin admin;
  private ClusterQueue queue;

  record Order(String item, int count) {}

  @BeforeEach
  void loadTheSample() throws IOException {
    LocalServer server = closing(startServer());
    admin = closing(new Admin(server));
    try (InputStream sample = getClass().getResourceAsStream("version-1.txt")) {
      new String(sample.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> !line.isEmpty() && !line.startsWith("#"))
          .map(line -> line.replace("~", PREFIX).split("\\|", 2))
          .forEach(words -> admin.call(words[0], (Object[]) words[1].split("\\|")));
    }
    queue = closing(ClusterQueue.builder("orders: eu").connect(server.url()));
  }

  @Test
  void versionOneIsServed() throws Exception {
    assertThat(queue.size()).isEqualTo(4);
    assertThat(queue.listSetAside(10))
        .singleElement()
        .returns("aside", SetAsideTask::id)
        .returns(Instant.ofEpochMilli(1_700_000_000_123L), SetAsideTask::since)
        .returns("its worker was lost", SetAsideTask::reason);
    assertThat(queue.retry("aside")).isTrue();
    queue
        .worker()
        .handle(PRICE, (order, run) -> order.count() + order.item() + run.number())
        .start();

    assertThat(result(find("held"))).isEqualTo("1thread3");
    assertThat(result(find("waiting"))).isEqualTo("2needle1");
    assertThat(result(find("delayed"))).isEqualTo("3thimble1");
    assertThat(result(find("aside"))).isEqualTo("4pin1");
    assertThat(result(find("done"))).isEqualTo("5 buttons");
    assertThat(failure(find("failed"), Reason.THREW)).hasMessageEndingWith("sold out");
    assertThat(find("cancelled").isCancelled()).isTrue();
    assertThat(admin.text("XRANGE", PREFIX + "inbox:client-b", "-", "+"))
        .endsWith("[waiting, {\"version\":1,\"result\":\"2needle1\"}]]]");
  }

  @Test
  void versionOneIsWritten() {
    queue.task(PRICE, new Order("needle", 2)).id("new").submit();

    assertThat(admin.text("HGET", PREFIX + "tasks", "new"))
        .isEqualTo(admin.text("HGET", PREFIX + "tasks", "waiting"));
    String entry = admin.text("HGET", PREFIX + "entries", "new");
    assertThat(admin.text("XRANGE", PREFIX + "stream", entry, entry))
        .endsWith("[id, new, attempt, 1]]]");
    assertThat(queue.cancel("waiting")).isTrue();
    assertThat(admin.text("GET", PREFIX + "result:waiting"))
        .isEqualTo(admin.text("GET", PREFIX + "result:cancelled"));
    assertThat(admin.text("XRANGE", PREFIX + "stream", "2000-0", "2000-0")).isEqualTo("[]");
  }

  private ClusterTask<String> find(String id) {
    return queue.find(PRICE, id).orElseThrow();
  }
}
