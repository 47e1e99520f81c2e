package dev.bobbin.console;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.bobbin.PoolStats;
import dev.bobbin.ThreadPool;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FiguresTest extends Fixture {
  @Test
  void historyKeepsTheLastThreeHundredSamplesWithRatesPerSecond() {
    History history = new History();
    for (int i = 0; i <= 1000; i++) {
      PoolStats stats = new PoolStats(4, 3, 5, i, 9, 0, 20L * i, 2L * i, 4L * i, 6L * i, 0, 0);
      history.add(stats, SECONDS.toNanos(2L * i));
    }

    assertThat(history.samples())
        .hasSize(300)
        .endsWith(new History.Sample(2000, 4, 3, 1000, 9, 10, 1, 2, 3));
  }

  @Test
  void percentilesCountEveryThreadAndAreAtMostASixteenthTooHigh() {
    Latency latency = new Latency();
    IntStream.rangeClosed(1, 100_000).parallel().forEach(latency::record);
    latency.turn();

    Latency.Percentiles times = latency.percentiles();
    assertThat(times.count()).isEqualTo(100_000);
    assertThat(times.p50()).isBetween(50_000L, 53_125L);
    assertThat(times.p90()).isBetween(90_000L, 95_625L);
    assertThat(times.p99()).isBetween(99_000L, 105_188L);
  }

  @Test
  void evenExtremeTimesCountForTenTurns() {
    Latency latency = new Latency();
    latency.record(Long.MAX_VALUE);
    latency.record(-1);
    for (int i = 0; i < 10; i++) {
      latency.turn();
    }
    assertThat(latency.percentiles().count()).isEqualTo(2);

    latency.turn();
    assertThat(latency.percentiles().count()).isZero();
  }

  @Test
  void waitIsKnownWhenATaskStartsAndRunWhenItEnds() throws Exception {
    ThreadPool pool = pool("orders", 2, 0);
    Watchlist watchlist = serveByHand(PATIENCE);
    block(pool, 2, "stuck");
    awaitStuck(2);
    gate.release();
    await().until(() -> pool.stats().completed() == 1);
    watchlist.sample();

    JsonNode detail = get("pools/1").json();
    assertThat(detail.at("/waits/count").asInt()).isEqualTo(2);
    assertThat(detail.at("/runs/count").asInt()).isEqualTo(1);
  }

  @Test
  void threadsArePausedOnlyForAPoolThatIsLookedAtAndOnceBetweenSamples() throws IOException {
    AtomicInteger diagnoses = new AtomicInteger();
    manager.create(
        "counted",
        name ->
            new ThreadPool(1, 1, 0, SECONDS, new LinkedBlockingQueue<>()) {
              @Override
              public String diagnose() {
                diagnoses.incrementAndGet();
                return super.diagnose();
              }
            });
    Watchlist watchlist = serveByHand(PATIENCE);
    get("pools");
    assertThat(diagnoses).hasValue(0);

    get("pools/1");
    get("pools/1");
    assertThat(diagnoses).hasValue(1);

    watchlist.sample();
    get("pools/1");
    assertThat(diagnoses).hasValue(2);
  }

  @Test
  void threadsOfOneNameEachHaveTheirOwnStack() throws IOException {
    ThreadPool pool =
        manager.create(
            "twins",
            name ->
                ThreadPool.builder(name).threads(2).threadFactory(Daemons.named("twin")).build());
    block(pool, 2, "stuck");
    awaitStuck(2);
    gate.release();
    await().until(() -> pool.stats().completed() == 1);
    serveByHand(PATIENCE);

    List<String> keys = get("pools/1").json().get("workers").findValuesAsText("key");
    String first = get("pools/1/stacks/" + keys.get(0)).body();
    String second = get("pools/1/stacks/" + keys.get(1)).body();

    assertThat(List.of(first, second)).filteredOn(stack -> stack.contains("Stuck.run")).hasSize(1);
  }
}
