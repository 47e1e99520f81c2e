package dev.bobbin.examples;

import dev.bobbin.Retry;
import dev.bobbin.ThreadPool;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Visits each page once: hosts side by side, and the pages of one host in the order found. */
final class Crawler implements AutoCloseable {
  static final int ATTEMPTS = 4;

  private static final Retry RETRY =
      Retry.attempts(ATTEMPTS)
          .backOff(Duration.ofMillis(50), Duration.ofSeconds(1))
          .on(IOException.class, TimeoutException.class);
  private static final Pattern LINK = Pattern.compile("href=\"([^\"]*)\"");

  private final ThreadPool pool = ThreadPool.builder("crawler").threads(4).build();
  private final HttpClient client =
      HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
  private final Set<URI> seen = ConcurrentHashMap.newKeySet();
  private final Map<URI, String> outcomes = new ConcurrentHashMap<>();
  private final Set<URI> homes;
  private final Consumer<String> log;

  /** It follows links only to the hosts that have these home pages. */
  Crawler(Set<URI> homes, Consumer<String> log) {
    this.homes = homes;
    this.log = log;
  }

  /** Returns how each page ended, once no work is left. */
  Map<URI, String> crawl(URI start) throws InterruptedException, TimeoutException {
    follow(start);
    // A task submits its links before it ends, so an idle pool has seen them all.
    if (!pool.awaitIdle(Duration.ofMinutes(5))) {
      throw new TimeoutException("The crawl is not over: " + pool);
    }
    return Map.copyOf(outcomes);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback reads it.
  private void follow(URI page) {
    URI home = page.resolve("/");
    if (homes.contains(home) && seen.add(page)) {
      pool.task(() -> visit(page))
          .key(home)
          .runTimeout(Duration.ofSeconds(30))
          .retry(RETRY)
          .submit()
          .onComplete((status, failure) ->
              outcomes.put(page, failure == null ? status : "gave up: " + failure.getMessage()));
    }
  }

  private String visit(URI page) throws IOException, InterruptedException {
    HttpResponse<String> response =
        client.send(HttpRequest.newBuilder(page).build(), BodyHandlers.ofString());
    String status = "HTTP " + response.statusCode();
    log.accept(status + "  " + page);
    if (response.statusCode() >= 500) {
      throw new IOException(status);
    }
    links(page, response.body()).forEach(this::follow);
    return status;
  }

  private static List<URI> links(URI page, String html) {
    return LINK.matcher(html).results().map(link -> page.resolve(link.group(1))).toList();
  }

  @Override
  public void close() {
    pool.stopAfterRunning(Duration.ZERO);
  }
}
