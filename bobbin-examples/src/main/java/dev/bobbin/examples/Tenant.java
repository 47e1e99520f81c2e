package dev.bobbin.examples;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A client of {@link TenantService} that sends at its own rate, however slow the replies are. */
record Tenant(String name, int perSecond) {
  /** Its time counts from when the request was due, so a client that is held up hides nothing. */
  record Reply(int status, Duration took) {}

  /** Returns once every request has its reply. */
  List<Reply> visit(TenantService service, Duration length) throws InterruptedException {
    HttpRequest request = HttpRequest.newBuilder(service.urlFor(name)).build();
    List<CompletableFuture<Reply>> replies = new ArrayList<>();
    try (HttpClient client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build()) {
      long origin = System.nanoTime();
      for (long at = 0; at < length.toNanos(); at += SECONDS.toNanos(1) / perSecond) {
        long due = origin + at;
        NANOSECONDS.sleep(due - System.nanoTime());
        replies.add(
            client
                .sendAsync(request, BodyHandlers.discarding())
                .thenApply(response ->
                    new Reply(response.statusCode(), Duration.ofNanos(System.nanoTime() - due))));
      }
      return replies.stream().map(CompletableFuture::join).toList();
    }
  }
}
