package dev.bobbin.micrometer;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.bobbin.ThreadPool;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionHandler;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;

/** A real registry that hides no clash, and pools that end with the test. */
abstract class Fixture {
  static final Runnable NOTHING = () -> {};

  final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT).throwExceptionOnRegistrationFailure();
  final CompletableFuture<Void> gate = new CompletableFuture<>();

  private final List<ExecutorService> pools = new ArrayList<>();

  @AfterEach
  final void endPools() throws InterruptedException {
    gate.complete(null);
    for (ExecutorService pool : pools) {
      pool.shutdownNow();
      assertThat(pool.awaitTermination(1, MINUTES)).isTrue();
    }
  }

  final <P extends ExecutorService> P ending(P pool) {
    pools.add(pool);
    return pool;
  }

  final ThreadPool pool(String name, int threads) {
    return ending(ThreadPool.builder(name).threads(threads).build());
  }

  /** Returns once a thread of the pool waits at the gate. */
  final void occupy(ExecutorService pool) throws InterruptedException {
    CountDownLatch started = new CountDownLatch(1);
    pool.submit(() -> {
      started.countDown();
      gate.join();
    });
    started.await();
  }

  /** Leaves a pool of one thread with no room, so that the next task goes to the handler. */
  final void fill(ThreadPool pool, RejectedExecutionHandler handler) throws InterruptedException {
    occupy(pool);
    pool.setQueueCapacity(1);
    pool.execute(NOTHING);
    pool.setRejectedExecutionHandler(handler);
  }

  /** A task's figures are recorded just after its future completes. */
  final void awaitSample(String name, String series, double value) {
    eventually()
        .untilAsserted(() -> assertThat(Scrape.of(registry, name)).containsEntry(series, value));
  }

  static ConditionFactory eventually() {
    return await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofMinutes(1));
  }

  static void awaitCollected(List<? extends Reference<?>> references) {
    eventually()
        .until(() -> {
          System.gc();
          return references.stream().allMatch(each -> each.refersTo(null));
        });
  }
}
