package dev.bobbin.examples;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class CrawlTest extends ChildProcesses {
  private final Host first = new Host();
  private final Host second = new Host();

  CrawlTest() throws IOException {}

  @AfterEach
  void closeHosts() {
    first.close();
    second.close();
  }

  @Test
  void hostKeepsItsOrderThroughRetries() throws Exception {
    first.page("/", "/a", "/b", "/c");
    first.flakyPage("/a", 2, "/d");
    first.page("/b", "/a", "/");
    first.flakyPage("/c", 1);
    first.page("/d");

    Map<URI, String> outcomes = crawl(first.home());

    assertThat(first.requests()).containsExactly("/", "/a", "/a", "/a", "/b", "/c", "/c", "/d");
    assertThat(outcomes.values()).hasSize(5).containsOnly("HTTP 200");
  }

  @Test
  void brokenPageIsGivenUpAndMissingPageIsNotRetried() throws Exception {
    first.page("/", "/down", "/gone");
    first.flakyPage("/down", Integer.MAX_VALUE);

    Map<URI, String> outcomes = crawl(first.home());

    assertThat(first.requests()).containsExactly("/", "/down", "/down", "/down", "/down", "/gone");
    assertThat(outcomes)
        .containsEntry(first.home().resolve("/down"), "gave up: HTTP 503")
        .containsEntry(first.home().resolve("/gone"), "HTTP 404");
  }

  @Test
  void crawlIsNotOverWhileItsOnlyPageBacksOff() throws Exception {
    first.flakyPage("/", 2, second.url("/"));
    second.flakyPage("/", 2, "/last");
    second.page("/last");

    assertThat(crawl(first.home(), second.home()))
        .containsEntry(second.home().resolve("/last"), "HTTP 200");
  }

  @Test
  void linkToAnotherHostIsNotFollowed() throws Exception {
    first.page("/", second.url("/"));

    assertThat(crawl(first.home())).containsOnlyKeys(first.home());
    assertThat(second.requests()).isEmpty();
  }

  @Test
  void demoCrawlsItsOwnSiteAndEnds() throws Exception {
    Ended ended = run(demo("crawl"));

    assertThat(ended.lines()).filteredOn(line -> line.startsWith("HTTP 503")).hasSize(7);
    assertThat(ended.lines()).filteredOn(line -> line.endsWith("HTTP 200")).hasSize(9);
    assertThat(ended.out())
        .contains("How the 11 pages ended")
        .containsPattern("/always-down +gave up: HTTP 503");
    assertThat(ended.err()).isEmpty();
    assertThat(ended.status()).isZero();
  }

  private Map<URI, String> crawl(URI... homes) throws Exception {
    try (Crawler crawler = new Crawler(Set.of(homes), line -> {})) {
      return crawler.crawl(homes[0]);
    }
  }
}
