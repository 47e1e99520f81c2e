package dev.bobbin.console;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.Pools;
import dev.bobbin.ThreadPool;
import java.io.IOException;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ControlsTest extends Fixture {
  private final ThreadPool pool = pool("orders", 2, 10);
  private Watchlist watchlist;

  @BeforeEach
  void serve() {
    watchlist = serveByHand(PATIENCE);
  }

  @Test
  void workerThatAResizeStartsIsNoDaemonLikeTheConsolesThreads() throws Exception {
    pool.setThreadFactory(Thread::new);
    block(pool, 2, "stuck");
    Future<Boolean> isDaemon = pool.submit(() -> Thread.currentThread().isDaemon());

    resize(1, "3", "3");

    assertThat(isDaemon.get()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"' 8 ', 8", "'1,000', 1000", "10 000, 10000", "' Unlimited', 2147483647"})
  void valuesWorkAsPeopleTypeThem(String typed, int meant) throws IOException {
    resize(1, "1", typed);
    post("pools/1/capacity", "{\"capacity\": \"" + typed + "\"}");

    assertThat(pool.getCorePoolSize()).isEqualTo(1);
    assertThat(pool.getMaximumPoolSize()).isEqualTo(meant);
    assertThat(pool.getQueueCapacity()).isEqualTo(meant);
  }

  @ParameterizedTest
  @CsvSource({
    "9, 3, minimum 9 exceeds maximum 3",
    "-1, 3, minimum -1 is negative",
    "0, 0, maximum 0 is less than 1",
    "1, '', 'maximum: \"\" is not a whole number'",
    "1, 2.5, 'maximum: \"2.5\" is not a whole number'",
    "1, '1,5', 'maximum: \"1,5\" is not a whole number'",
    "unlimited, unlimited, 'minimum: \"unlimited\" is not a whole number'",
    "1, 4294967300, 4294967300 is out of range"
  })
  void badSizeGetsAMessageAndChangesNothing(String min, String max, String message)
      throws IOException {
    Answer answer = resize(1, min, max);

    assertThat(answer.status()).isEqualTo(400);
    assertThat(answer.body()).contains(message);
    assertThat(pool.getCorePoolSize()).isEqualTo(2);
    assertThat(pool.getMaximumPoolSize()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({"'{\"capacity\": -1}', negative", "'{\"capacity\"', not JSON", "'', whole number"})
  void badCapacityGetsAMessageAndChangesNothing(String body, String message) throws IOException {
    assertThat(post("pools/1/capacity", body).body()).contains(message);
    assertThat(pool.getQueueCapacity()).isEqualTo(10);
  }

  @Test
  void controlThatAPoolLacksGivesThePoolsMessage() throws IOException {
    manager.create("log", Pools::single);
    manager.create("old", name -> new ThreadPool(1, 1, 0, SECONDS, new LinkedBlockingQueue<>()));
    watchlist.sample();

    assertThat(resize(2, "2", "2").body()).contains("must keep its one thread");
    assertThat(post("pools/3/pause", "").body()).contains("cannot use pause");
    assertThat(post("pools/3/capacity", "{\"capacity\": 1}").status()).isEqualTo(409);
    assertThat(resize(3, "2", "2").status()).isEqualTo(200);
  }

  @Test
  void changeMeantForAnEndedPoolMissesItsNamesake() throws IOException {
    pool.close();
    ThreadPool namesake = pool("orders", 2, 10);
    watchlist.sample();

    assertThat(post("pools/1/pause", "").body()).isEqualTo("This pool has ended.");
    assertThat(namesake.isPaused()).isFalse();
  }

  private Answer resize(int id, String min, String max) throws IOException {
    return post("pools/" + id + "/size", "{\"min\": \"%s\", \"max\": \"%s\"}".formatted(min, max));
  }
}
