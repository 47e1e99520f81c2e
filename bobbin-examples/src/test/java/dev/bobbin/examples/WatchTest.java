package dev.bobbin.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;

class WatchTest extends ChildProcesses {
  private final HttpClient client = HttpClient.newHttpClient();
  private final ConditionFactory patiently = await().atMost(Duration.ofSeconds(50));

  @Test
  void checkoutSaturatesAndTheAdvisedFixDrainsIt() throws Exception {
    Process process = start(demo("console"));
    try {
      patiently.until(() -> read("out").contains("Set \"Max threads\" to 16"));
      URI page = URI.create(read("out").split("\\s")[2]);
      HttpRequest.Builder checkout = HttpRequest.newBuilder(page.resolve("pools/1"));
      patiently.untilAsserted(
          () -> assertThat(send(checkout)).contains("waitForBank", "the queue is full"));

      send(
          HttpRequest.newBuilder(page.resolve("pools/1/size"))
              .POST(BodyPublishers.ofString("{\"min\": 4, \"max\": 16}")));

      patiently.untilAsserted(
          () -> assertThat(send(checkout)).contains("\"peakThreads\":16", "no task waits"));
    } finally {
      process.destroy();
    }
    assertThat(waitFor(process).err()).doesNotContain("Exception");
  }

  @Test
  void portThatIsTakenIsNamed() throws Exception {
    try (ServerSocket taken = new ServerSocket(0, 0, InetAddress.getByName("127.0.0.1"))) {
      Ended ended = run(demo("console", "--port", "" + taken.getLocalPort()));

      assertThat(ended.err()).contains(":" + taken.getLocalPort()).doesNotContain("Exception");
      assertThat(ended.status()).isEqualTo(1);
    }
  }

  private String send(HttpRequest.Builder request) throws Exception {
    return client.send(request.build(), BodyHandlers.ofString()).body();
  }
}
