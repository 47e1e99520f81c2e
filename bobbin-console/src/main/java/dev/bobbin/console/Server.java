package dev.bobbin.console;

import static java.net.HttpURLConnection.HTTP_ENTITY_TOO_LARGE;
import static java.net.HttpURLConnection.HTTP_INTERNAL_ERROR;
import static java.net.HttpURLConnection.HTTP_MOVED_TEMP;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.bobbin.ThreadPool;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;

/**
 * The JDK's HTTP server on loopback, with limits. Its own settings are system properties, which
 * would bind the application's servers too, so the limits are put on its executor: it reads a
 * request and writes the reply in one task, closes the connection if that task is refused, and
 * blocks on a channel that an interrupt closes.
 */
final class Server implements AutoCloseable {
  static final int MOST_REQUESTS = 32;

  private static final int MOST_BODY_BYTES = 1024;
  private static final String LOOPBACK = "127.0.0.1";
  private static final System.Logger LOG = System.getLogger(Server.class.getPackageName());

  private final Guard guard = new Guard();
  private final Routes routes;
  private final HttpServer http;
  private final ThreadPool requests;
  private final URI url;

  /**
   * Starts to listen. A request has {@code requestTime} from its first byte to its reply's last.
   */
  Server(int port, Duration requestTime, Routes routes) {
    this.routes = routes;
    http = bind(port);
    url = URI.create("http://" + LOOPBACK + ":" + http.getAddress().getPort() + guard.root());
    requests =
        ThreadPool.builder("bobbin-console")
            .threads(0, MOST_REQUESTS)
            .queueCapacity(0)
            .threadFactory(Daemons.named("bobbin-console-request"))
            .onFailure(Server::log)
            .build();
    http.setExecutor(exchange -> requests.task(exchange).runTimeout(requestTime).execute());
    http.createContext("/", this::handle);
    // The server's dispatcher is a daemon only if the thread that starts it is.
    CompletableFuture.runAsync(http::start, requests).join();
  }

  @SuppressWarnings("AddressSelection") // It is an address, not a name with several.
  private static HttpServer bind(int port) {
    try {
      return HttpServer.create(new InetSocketAddress(LOOPBACK, port), 0);
    } catch (IOException failure) {
      throw new UncheckedIOException(
          "The console cannot listen on %s:%s: %s. Choose another port, or 0 for a free one."
              .formatted(LOOPBACK, port, failure.getMessage()),
          failure);
    }
  }

  URI url() {
    return url;
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      answer(exchange).send(exchange);
    }
  }

  private Reply answer(HttpExchange exchange) throws IOException {
    try {
      String path =
          guard.admit(exchange.getRequestHeaders(), exchange.getRequestURI().getRawPath());
      if (path.isEmpty()) {
        // The page's relative links need the last slash.
        exchange.getResponseHeaders().set("Location", guard.root());
        return Reply.text(HTTP_MOVED_TEMP, guard.root());
      }
      return routes.answer(exchange.getRequestMethod(), path, bodyOf(exchange));
    } catch (Refusal refusal) {
      return refusal.reply();
    } catch (RuntimeException failure) {
      log(failure);
      return Reply.text(HTTP_INTERNAL_ERROR, "The console failed: " + failure);
    }
  }

  private static byte[] bodyOf(HttpExchange exchange) throws IOException {
    byte[] body = exchange.getRequestBody().readNBytes(MOST_BODY_BYTES + 1);
    if (body.length > MOST_BODY_BYTES) {
      throw new Refusal(
          HTTP_ENTITY_TOO_LARGE, "The request is larger than " + MOST_BODY_BYTES + " bytes.");
    }
    return body;
  }

  private static void log(Throwable failure) {
    Level level = failure instanceof TimeoutException ? Level.DEBUG : Level.WARNING;
    LOG.log(level, "The console could not answer a request", failure);
  }

  @Override
  public void close() {
    http.stop(0);
    Daemons.stop(requests);
  }
}
