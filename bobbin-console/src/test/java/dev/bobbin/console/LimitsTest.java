package dev.bobbin.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.bobbin.ThreadPool;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class LimitsTest extends Fixture {
  private static final Duration BRIEF = Duration.ofMillis(300);

  private final ThreadPool pool = pool("orders", 1, 1);

  @Test
  void largeBodyIsRefused() throws IOException {
    serveByHand(PATIENCE);

    assertThat(post("pools/1/pause", " ".repeat(1025)).status()).isEqualTo(413);
    assertThat(pool.isPaused()).isFalse();
    assertThat(post("pools/1/pause", " ".repeat(1024)).status()).isEqualTo(200);
  }

  @Test
  void largeHeadIsRefused() throws IOException {
    serveByHand(PATIENCE);
    String large = "x".repeat(400_000);

    assertThatIOException().isThrownBy(() -> get("pools?" + large));
    assertThatIOException()
        .isThrownBy(() -> send(request("GET", url.getPath(), "", host(), "Padding: " + large)));
    assertThat(get("pools").status()).isEqualTo(200);
  }

  @Test
  void requestBeyondTheLimitIsHungUpOnWhileThePoolWorksOn() throws Exception {
    serveByHand(PATIENCE);
    List<Socket> stalled = new ArrayList<>();
    await()
        .pollInSameThread()
        .until(() -> {
          for (long held = threadsIn("readLine"); held < Server.MOST_REQUESTS; held++) {
            stalled.add(connect("GET /"));
          }
          return threadsIn("readLine") == Server.MOST_REQUESTS;
        });

    assertThatIOException()
        .isThrownBy(() -> get("pools"))
        .isNotInstanceOf(SocketTimeoutException.class);
    assertThat(pool.submit(() -> "done").get()).isEqualTo("done");

    for (Socket socket : stalled) {
      socket.close();
    }
    await().ignoreExceptions().until(() -> get("pools").status() == 200);
  }

  @Test
  void requestThatStallsInItsHeadOrBodyIsCutOff() throws IOException {
    serveByHand(BRIEF);
    String whole = request("POST", url.getPath() + "pools/1/pause", "{}", host());
    Socket inHead = connect(whole.substring(0, 10));
    Socket inBody = connect(whole.substring(0, whole.length() - 1));

    assertThat(inHead.getInputStream().read()).isEqualTo(-1);
    assertThat(inBody.getInputStream().read()).isEqualTo(-1);
    assertThat(pool.isPaused()).isFalse();
    await().ignoreExceptions().until(() -> get("pools").status() == 200);
  }

  @Test
  void browserThatStopsReadingIsCutOff() throws IOException {
    // A reply that no socket's buffers can hold.
    int size = 16_000_000;
    pool("x".repeat(size), 1, 1);
    serveByHand(BRIEF);
    String request = request("GET", url.getPath() + "pools", "", host());

    Socket reader = await().until(() -> connect(request), LimitsTest::began);
    await().until(() -> threadsIn("send") == 0);

    assertThat(reader.getInputStream().readAllBytes().length).isLessThan(size);
  }

  private static boolean began(Socket socket) {
    try {
      return socket.getInputStream().read() >= 0;
    } catch (IOException cutOffTooSoon) {
      return false;
    }
  }

  private static long threadsIn(String method) {
    return Thread.getAllStackTraces().entrySet().stream()
        .filter(each -> each.getKey().getName().equals("bobbin-console-request"))
        .map(each -> Arrays.stream(each.getValue()).map(StackTraceElement::getMethodName).toList())
        .filter(methods -> methods.contains(method))
        .count();
  }
}
