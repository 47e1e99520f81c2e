package dev.bobbin.spring.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Runs the shop in a JVM of its own. */
@DisabledOnOs(value = OS.WINDOWS, disabledReason = "There is no SIGTERM")
class ShopTest {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private Path log;
  private Process shop;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    log = folder.resolve("log");
    shop =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Shop.class.getName(),
                "--server.port=0",
                "--spring.lifecycle.timeout-per-shutdown-phase=1h")
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
  }

  @AfterEach
  void kill() {
    shop.destroyForcibly();
  }

  @Test
  void orderInFlightAtSigtermIsPackedAndConfirmedBeforeTheShopExits() throws Exception {
    int port = Integer.parseInt(awaitLog("Tomcat started on port (\\d+)").group(1));
    awaitLog("Running on Bobbin: applicationTaskExecutor, mail, taskScheduler, tomcat");
    awaitLog("\\[scheduling-1] \\[] Orders packed so far: 0");
    try (InputStream pool =
        URI.create("http://127.0.0.1:" + port + "/actuator/bobbin/mail").toURL().openStream()) {
      assertThat(pool).asString(UTF_8).contains("\"maxThreads\":4");
    }

    try (Socket client = new Socket("127.0.0.1", port)) {
      send(
          client, "POST /orders HTTP/1.0\r\nContent-Type: text/plain\r\nContent-Length: 3\r\n\r\n");
      awaitLog("Taking an order");
      shop.destroy();
      awaitLog("Commencing graceful shutdown");
      send(client, "tea");
      assertThat(client.getInputStream()).asString(UTF_8).contains(" 202 ", "Order 1");
    }

    assertThat(shop.waitFor(PATIENCE.toSeconds(), SECONDS)).isTrue();
    assertThat(Files.readString(log))
        .containsSubsequence(
            "[task-1] [1] Packed tea", "[mail-1] [1] Confirmed tea", "Mailer closed")
        .doesNotContain("WARN [", "ERROR [");
  }

  private static void send(Socket client, String text) throws IOException {
    client.getOutputStream().write(text.getBytes(UTF_8));
  }

  private Matcher awaitLog(String regex) throws IOException {
    Awaitility.await()
        .atMost(PATIENCE)
        .untilAsserted(() -> assertThat(Files.readString(log)).containsPattern(regex));
    Matcher found = Pattern.compile(regex).matcher(Files.readString(log));
    assertThat(found.find()).isTrue();
    return found;
  }
}
