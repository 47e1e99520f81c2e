package dev.bobbin.examples;

import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import picocli.CommandLine.Command;

/** Serves a small, unreliable site and sets a {@link Crawler} on it. */
@Command(name = "crawl", description = "Crawl a site of its own: order per host, and retries.")
final class Crawl implements Callable<Integer> {
  @Override
  public Integer call() throws IOException, InterruptedException, TimeoutException {
    Consumer<String> log = System.out::println;
    try (Host shop = new Host();
        Host blog = new Host();
        Host docs = new Host();
        Crawler crawler = new Crawler(Set.of(shop.home(), blog.home(), docs.home()), log)) {
      shop.page("/", "/thread", "/needles", blog.url("/"), docs.url("/"));
      shop.flakyPage("/thread", 2, "/thread/silk", "/");
      shop.page("/thread/silk", docs.url("/winding"));
      shop.page("/needles", "/sold-out");
      blog.flakyPage("/", 1, "/spring", "/summer");
      blog.page("/spring", shop.url("/thread"));
      blog.page("/summer", "/spring");
      docs.page("/", "/always-down", "/winding");
      docs.flakyPage("/always-down", Integer.MAX_VALUE);
      docs.page("/winding", "/");

      System.out.printf(
          "Three ports of this process play three hosts, and each gets one request at a time.%n"
              + "A page that answers 503 has %s attempts. Its host waits, and the others go on.%n%n",
          Crawler.ATTEMPTS);
      Map<URI, String> outcomes = new TreeMap<>(crawler.crawl(shop.home()));
      System.out.printf("%nNo work is left. How the %s pages ended:%n", outcomes.size());
      outcomes.forEach((page, outcome) -> System.out.printf("%-36s %s%n", page, outcome));
    }
    return 0;
  }
}
