package dev.bobbin.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** A web server on a free loopback port, for {@link Crawler} to visit. */
final class Host implements AutoCloseable {
  private static final String LOOPBACK = "127.0.0.1";

  private record Page(int failures, String html) {}

  private final Map<String, Page> pages = new ConcurrentHashMap<>();
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private final HttpServer server;

  @SuppressWarnings("AddressSelection") // A literal is one address.
  Host() throws IOException {
    server = HttpServer.create(new InetSocketAddress(LOOPBACK, 0), 0);
    server.createContext("/", this::answer);
    server.start();
  }

  String url(String path) {
    return "http://" + LOOPBACK + ":" + server.getAddress().getPort() + path;
  }

  URI home() {
    return URI.create(url("/"));
  }

  void page(String path, String... links) {
    flakyPage(path, 0, links);
  }

  /** Adds a page that answers 503 to its first requests. */
  void flakyPage(String path, int failures, String... links) {
    String html = Stream.of(links).map("<a href=\"%s\">link</a>"::formatted).collect(joining());
    pages.put(path, new Page(failures, "<!doctype html>" + html));
  }

  /** Returns the paths that were asked for, in order. */
  List<String> requests() {
    return List.copyOf(requests);
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getPath();
      requests.add(path);
      Page page = pages.get(path);
      if (page == null) {
        exchange.sendResponseHeaders(404, -1);
      } else if (Collections.frequency(requests, path) <= page.failures) {
        exchange.sendResponseHeaders(503, -1);
      } else {
        byte[] body = page.html.getBytes(UTF_8);
        exchange.sendResponseHeaders(200, body.length);
        exchange.getResponseBody().write(body);
      }
    }
  }
}
