package dev.bobbin.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.bobbin.PoolManager;
import dev.bobbin.ThreadPool;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Semaphore;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;

/** Real pools, and a client that can send any bytes to the console that the test started. */
abstract class Fixture {
  static final Duration PATIENCE = Duration.ofSeconds(60);

  final PoolManager manager = new PoolManager();
  final Semaphore gate = new Semaphore(0);
  URI url;

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  record Answer(int status, String head, String body) {
    JsonNode json() throws IOException {
      return new ObjectMapper().readTree(body);
    }
  }

  @AfterEach
  void closeAll() throws Exception {
    gate.release(1_000_000);
    closeOpened();
    manager.stopAll(PATIENCE);
  }

  void closeOpened() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  static ConditionFactory await() {
    return Awaitility.await().atMost(PATIENCE).pollInterval(Duration.ofMillis(25));
  }

  <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }

  PoolConsole using(PoolConsole console) {
    url = console.url();
    return closing(console);
  }

  /** Serves the manager, and leaves it to the test to say when a sample is taken. */
  Watchlist serveByHand(Duration requestTime) {
    Watchlist watchlist = new Watchlist(manager::pools);
    watchlist.sample();
    url = closing(new Server(0, requestTime, new Routes(watchlist))).url();
    return watchlist;
  }

  ThreadPool pool(String name, int threads, int capacity) {
    return manager.create(
        name, each -> ThreadPool.builder(each).threads(threads).queueCapacity(capacity).build());
  }

  /** Submits tasks of this name that wait at the gate. */
  void block(ThreadPool pool, int tasks, String name) {
    for (int i = 0; i < tasks; i++) {
      pool.execute(new Stuck(name, gate));
    }
  }

  void awaitStuck(int threads) {
    await().until(() -> gate.getQueueLength() == threads);
  }

  private record Stuck(String name, Semaphore gate) implements Runnable {
    @Override
    public void run() {
      gate.acquireUninterruptibly();
    }

    @Override
    public String toString() {
      return name;
    }
  }

  Answer get(String path) throws IOException {
    return send(request("GET", url.getPath() + path, "", host()));
  }

  Answer post(String path, String body) throws IOException {
    return send(request("POST", url.getPath() + path, body, host()));
  }

  String host() {
    return "Host: " + url.getAuthority();
  }

  static String request(String method, String target, String body, String... headers) {
    return "%s %s HTTP/1.1\r\n%s\r\nContent-Length: %s\r\n\r\n%s"
        .formatted(method, target, String.join("\r\n", headers), body.getBytes(UTF_8).length, body);
  }

  Socket connect(String firstBytes) throws IOException {
    Socket socket = closing(new Socket(url.getHost(), url.getPort()));
    socket.setSoTimeout((int) PATIENCE.toMillis());
    socket.getOutputStream().write(firstBytes.getBytes(UTF_8));
    return socket;
  }

  Answer send(String request) throws IOException {
    try (Socket socket = connect(request)) {
      String[] parts =
          new String(socket.getInputStream().readAllBytes(), UTF_8).split("\r\n\r\n", 2);
      if (parts.length < 2) {
        throw new IOException("Closed with no answer");
      }
      return new Answer(Integer.parseInt(parts[0].split(" ")[1]), parts[0], parts[1]);
    }
  }
}
