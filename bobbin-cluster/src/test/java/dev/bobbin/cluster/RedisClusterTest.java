package dev.bobbin.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class RedisClusterTest extends Fixture {
  @Test
  void queuesSpreadOverTheNodesAndEachStaysOnOne() throws Exception {
    int busPort = freePort();
    LocalServer first = startNode(busPort);
    LocalServer second = startNode(freePort());
    List<Admin> nodes = List.of(closing(new Admin(first)), closing(new Admin(second)));
    nodes.get(0).call("CLUSTER", "ADDSLOTSRANGE", 0, 8191);
    nodes.get(1).call("CLUSTER", "ADDSLOTSRANGE", 8192, 16383);
    nodes.get(1).call("CLUSTER", "MEET", "127.0.0.1", first.port(), busPort);
    for (Admin node : nodes) {
      eventually(() -> assertThat(node.text("CLUSTER", "INFO")).contains("cluster_state:ok"));
    }

    // "b" has slot 3300, and "a" has 15495.
    for (String each : List.of("b", "a")) {
      ClusterQueue queue = closing(ClusterQueue.builder(each).connectToCluster(first.url()));
      worker(queue).start();
      assertThat(result(queue.task(ECHO, each).delay(Duration.ofMillis(1)).submit()))
          .isEqualTo(each);
    }

    assertThat(nodes.get(0).text("KEYS", "*")).contains("{b}:result").doesNotContain("{a}");
    assertThat(nodes.get(1).text("KEYS", "*")).contains("{a}:result").doesNotContain("{b}");
  }

  private LocalServer startNode(int busPort) throws IOException {
    return closing(startServer("--cluster-enabled", "yes", "--cluster-port", "" + busPort));
  }
}
