package dev.bobbin.servers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.HttpResponse.BodySubscribers;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HttpClientTest extends Fixture {
  private final BlockingQueue<HttpExchange> unanswered = new LinkedBlockingQueue<>();
  private HttpServer server;
  private HttpClient client;

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress(LOOPBACK, 0), 0);
    server.createContext("/", unanswered::add);
    server.start();
    closing(() -> server.stop(0));
    pool = unbounded(2).build();
    client = HttpClient.newBuilder().executor(pool).build();
  }

  @Test
  void requestsHoldNoThreadWhileTheyWaitForTheServer() throws Exception {
    List<Future<String>> answers = startEach(20, this::send);
    until(() -> unanswered.size() == 20);

    assertThat(pool.awaitIdle(PATIENCE)).isTrue();

    answer(20);
    assertEachAnswered(answers);
  }

  @Test
  void responsesWaitForASaturatedPoolAndAreAllDelivered() throws Exception {
    List<Future<String>> answers = startEach(10, this::send);
    until(() -> unanswered.size() == 10);
    startEach(2, name -> pool.submit(() -> work(name)));
    awaitLoad(2, 0);

    answer(10);
    awaitLoad(2, 1);
    openGate();

    assertEachAnswered(answers);
  }

  @Test
  void bodiesAreHandledOnThePool() throws Exception {
    openGate();
    Future<String> answer =
        send("body", head -> BodySubscribers.mapping(BodySubscribers.ofString(UTF_8), this::work));
    answer(1);
    assertThat(get(answer)).isEqualTo("body");
  }

  @Test
  void requestAfterShutdownFailsAtOnce() {
    pool.close();
    assertThatThrownBy(() -> get(send("late")))
        .hasStackTraceContaining(RejectedExecutionException.class.getName());
  }

  private Future<String> send(String name) {
    return send(name, BodyHandlers.ofString());
  }

  private Future<String> send(String name, BodyHandler<String> body) {
    URI uri = URI.create("http://" + LOOPBACK + ":" + server.getAddress().getPort() + "/?" + name);
    return client
        .sendAsync(HttpRequest.newBuilder(uri).build(), body)
        .thenApply(HttpResponse::body);
  }

  private void answer(int requests) throws Exception {
    for (int i = 0; i < requests; i++) {
      try (HttpExchange exchange = unanswered.take()) {
        byte[] body = exchange.getRequestURI().getQuery().getBytes(UTF_8);
        exchange.sendResponseHeaders(200, body.length);
        exchange.getResponseBody().write(body);
      }
    }
  }
}
