package dev.bobbin.examples;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;

/** A web service on a free loopback port. It hands each request to its tenant's executor. */
final class TenantService implements AutoCloseable {
  static final Duration WORK = Duration.ofMillis(20);
  static final int OK = 200;
  static final int UNAVAILABLE = 503;

  private static final String LOOPBACK = "127.0.0.1";

  /** Room for a burst of connections, so that requests wait in the pool and not in the kernel. */
  private static final int BACKLOG = 1_000;

  private final Function<String, Executor> executorOfTenant;
  private final HttpServer server;

  @SuppressWarnings("AddressSelection") // A literal is one address.
  TenantService(Function<String, Executor> executorOfTenant) throws IOException {
    this.executorOfTenant = executorOfTenant;
    server = HttpServer.create(new InetSocketAddress(LOOPBACK, 0), BACKLOG);
    server.createContext("/", this::accept);
    server.start();
  }

  URI urlFor(String tenant) {
    return URI.create("http://" + LOOPBACK + ":" + server.getAddress().getPort() + "/" + tenant);
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void accept(HttpExchange exchange) {
    String tenant = exchange.getRequestURI().getPath().substring(1);
    try {
      executorOfTenant.apply(tenant).execute(() -> work(exchange));
    } catch (RejectedExecutionException overloaded) {
      answer(exchange, UNAVAILABLE);
    }
  }

  private static void work(HttpExchange exchange) {
    try {
      Thread.sleep(WORK);
      answer(exchange, OK);
    } catch (InterruptedException stopped) {
      answer(exchange, UNAVAILABLE);
      Thread.currentThread().interrupt();
    }
  }

  private static void answer(HttpExchange exchange, int status) {
    try (exchange) {
      exchange.sendResponseHeaders(status, -1);
    } catch (IOException gone) {
      System.err.println("overload: a reply was not sent: " + gone);
    }
  }
}
