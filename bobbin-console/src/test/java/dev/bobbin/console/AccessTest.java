package dev.bobbin.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.ThreadPool;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AccessTest extends Fixture {
  private final ThreadPool pool = pool("payroll", 1, 1);

  @BeforeEach
  void serve() {
    serveByHand(PATIENCE);
  }

  @Test
  void withoutTheTokenNothingIsReadOrChanged() throws IOException {
    String token = url.getPath().replace("/", "");
    String another = new Guard().root();
    for (String root : List.of("/", another, "/" + token.substring(1) + "/", "/" + token + "0/")) {
      for (String path : List.of("", "main.js", "pools", "pools/1", "pools/1/stacks/0-1")) {
        Answer answer = send(request("GET", root + path, "", host()));
        assertThat(answer.status()).isEqualTo(403);
        assertThat(answer.toString()).contains("token").doesNotContain("payroll", token);
      }
      assertThat(send(request("POST", root + "pools/1/pause", "", host())).status()).isEqualTo(403);
    }
    assertThat(pool.isPaused()).isFalse();
    assertThat(get("pools").body()).contains("payroll");
  }

  @Test
  void anotherHostOrOriginIsRefusedEvenWithTheToken() throws IOException {
    for (String headers :
        List.of(
            "Host: other.invalid",
            "Host: localhost.other.invalid:" + url.getPort(),
            host() + "\r\nOrigin: http://other.invalid",
            host() + "\r\nOrigin: http://127.0.0.1:1",
            host() + "\r\nOrigin: null")) {
      assertThat(pauseWith(headers).status()).as(headers).isEqualTo(403);
    }
    // Some releases of the JDK refuse a request with no Host themselves.
    assertThat(pauseWith("Accept: */*").status()).isIn(400, 403);
    assertThat(pool.isPaused()).isFalse();
  }

  @Test
  void tunnelOnAnotherPortIsLetIn() throws IOException {
    pauseWith("Host: LocalHost:9\r\nOrigin: http://localhost:9");

    assertThat(pool.isPaused()).isTrue();
  }

  @Test
  void onlyAPostChangesAnything() throws IOException {
    assertThat(get("pools/1/pause").status()).isEqualTo(404);
    assertThat(send(request("PUT", url.getPath() + "pools/1/pause", "", host())).status())
        .isEqualTo(405);
    assertThat(pool.isPaused()).isFalse();
  }

  @Test
  void pageMayLoadNothingFromElsewhereAndTellsNobodyItsAddress() throws IOException {
    assertThat(get("").head())
        .contains("default-src 'none'", "frame-ancestors 'none'", "no-referrer", "no-store")
        .doesNotContain("unsafe");
  }

  @Test
  void onlyThePagesFilesAreServed() throws IOException {
    assertThat(get("uplot/uPlot.esm.js").status()).isEqualTo(200);
    for (String path :
        List.of("../Guard.class", "../page/main.js", "%2e%2e/page/main.js", "x.js")) {
      assertThat(get(path).status()).as(path).isEqualTo(404);
    }
  }

  @Test
  void addressWithoutItsLastSlashLeadsToThePage() throws IOException {
    Answer answer = send(request("GET", url.getPath().replaceAll("/$", ""), "", host()));

    assertThat(answer.head()).contains(" 302 ", "Location: " + url.getPath());
  }

  private Answer pauseWith(String headers) throws IOException {
    return send(request("POST", url.getPath() + "pools/1/pause", "", headers));
  }
}
