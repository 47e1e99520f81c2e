package dev.bobbin.micrometer;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.bobbin.Overflow;
import dev.bobbin.PoolMonitor;
import dev.bobbin.Scheduler;
import dev.bobbin.ThreadPool;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadPoolExecutor;
import org.junit.jupiter.api.Test;

class FiguresTest extends Fixture {
  @Test
  void eachFateOfATaskHasItsCounter() throws Exception {
    ThreadPool pool = ending(ThreadPool.builder("fates").threads(1).queueCapacity(20).build());
    PoolMetrics.bind(registry, pool);
    assertThatThrownBy(pool.submit(() -> Integer.parseInt("none"))::get)
        .hasMessageContaining("none");
    occupy(pool);
    for (int i = 0; i < 2; i++) {
      assertThatThrownBy(pool.task(NOTHING).timeout(Duration.ofMillis(1)).submit()::get);
    }
    for (int i = 0; i < 3; i++) {
      pool.submit(NOTHING).cancel(false);
    }
    pool.execute(NOTHING);
    pool.purge();
    pool.setQueueCapacity(1);
    for (int i = 0; i < 4; i++) {
      assertThatThrownBy(() -> pool.execute(NOTHING))
          .isInstanceOf(RejectedExecutionException.class);
    }
    pool.setRejectedExecutionHandler(Overflow.discard());
    for (int i = 0; i < 5; i++) {
      pool.execute(NOTHING);
    }

    awaitSample("fates", "executor_failed_tasks_total", 1);
    awaitSample("fates", "executor_timed_out_tasks_total", 2);
    awaitSample("fates", "executor_cancelled_tasks_total", 3);
    awaitSample("fates", "executor_refused_tasks_total", 4);
    awaitSample("fates", "executor_dropped_tasks_total", 5);
    awaitSample("fates", "executor_accepted_tasks_total", pool.stats().accepted());
  }

  @Test
  void gaugesFollowAResize() throws Exception {
    ThreadPool pool = pool("resized", 3);
    PoolMetrics.bind(registry, pool);
    pool.prestartAllCoreThreads();
    pool.resize(1, 1);
    pool.setQueueCapacity(7);

    awaitSample("resized", "executor_pool_size_threads", 1);
    assertThat(Scrape.of(registry, "resized"))
        .containsEntry("executor_pool_max_threads", 1.0)
        .containsEntry("executor_pool_peak_threads", 3.0)
        .containsEntry("executor_queue_capacity_tasks", 7.0);
  }

  @Test
  void timersHoldEveryWaitAndRunOfManyThreads() {
    // Or the maximum would fade on a slow machine.
    configure(DistributionStatisticConfig.builder().expiry(Duration.ofDays(1)));
    LongSummaryStatistics waits = new LongSummaryStatistics();
    LongSummaryStatistics runs = new LongSummaryStatistics();
    ThreadPool pool = pool("timed", 4);
    pool.setMonitor(
        new PoolMonitor() {
          @Override
          public synchronized void taskEnded(
              ThreadPool own, Runnable task, long waitNanos, long runNanos, Throwable failure) {
            waits.accept(waitNanos);
            runs.accept(runNanos);
          }
        });
    PoolMetrics.bind(registry, pool);
    for (int i = 0; i < 20_000; i++) {
      pool.execute(NOTHING);
    }
    pool.close();

    Map<String, Double> samples = Scrape.of(registry, "timed");
    Map.of("executor_idle_seconds", waits, "executor_seconds", runs)
        .forEach((timer, nanos) -> {
          assertThat(samples).containsEntry(timer + "_count", 20_000.0);
          assertThat(samples.get(timer + "_sum")).isCloseTo(nanos.getSum() / 1e9, within(1e-8));
          assertThat(samples.get(timer + "_max"))
              .isPositive()
              .isCloseTo(nanos.getMax() / 1e9, within(1e-9));
        });
  }

  @Test
  void filterTurnsHistogramsOn() {
    configure(DistributionStatisticConfig.builder().serviceLevelObjectives(1e6, 3600e9));
    ThreadPool pool = pool("slow", 1);
    PoolMetrics.bind(registry, pool);
    pool.submit(() -> new CountDownLatch(1).await(2, MILLISECONDS));
    pool.close();

    assertThat(registry.scrape().lines())
        .contains(
            "executor_seconds_bucket{name=\"slow\",le=\"0.001\"} 0",
            "executor_seconds_bucket{name=\"slow\",le=\"3600.0\"} 1",
            "executor_idle_seconds_bucket{name=\"slow\",le=\"3600.0\"} 1");
  }

  @Test
  void taskThatItsCallerRunsIsRefusedAndNotTimed() throws Exception {
    ThreadPool pool = full("callers", new ThreadPoolExecutor.CallerRunsPolicy());
    pool.execute(NOTHING);

    assertThat(Scrape.of(registry, "callers"))
        .containsEntry("executor_refused_tasks_total", 1.0)
        .containsEntry("executor_seconds_count", 0.0);
  }

  @Test
  void periodicTaskIsScheduledOnceAndTimedAtEachRun() throws Exception {
    Scheduler scheduler = ending(Scheduler.builder("ticks").build());
    PoolMetrics.bind(registry, scheduler);
    CountDownLatch runs = new CountDownLatch(3);
    scheduler.scheduleAtFixedRate(runs::countDown, 0, 1, MILLISECONDS);
    scheduler.schedule(NOTHING, 1, HOURS).cancel(false);
    scheduler.execute(NOTHING);
    runs.await();
    scheduler.close();

    Map<String, Double> samples = Scrape.of(registry, "ticks");
    assertThat(samples)
        .containsEntry("executor_scheduled_repetitively_total", 1.0)
        .containsEntry("executor_scheduled_once_total", 2.0);
    assertThat(samples.get("executor_seconds_count")).isGreaterThanOrEqualTo(4);
  }

  /** The payloads come to eight times the heap. */
  @Test
  void noneOfTwoMillionRefusedTasksIsRetained() throws Exception {
    ThreadPool pool = full("flooded", Overflow.abort());
    List<WeakReference<byte[]>> watched = new ArrayList<>();
    for (int i = 1; i <= 2_000_000; i++) {
      if (i % 1_000 == 0) {
        watched.add(new WeakReference<>(offerPayload(pool)));
      } else {
        offerPayload(pool);
      }
    }

    awaitSample("flooded", "executor_refused_tasks_total", 2_000_000);
    awaitCollected(watched);
  }

  private static byte[] offerPayload(ThreadPool pool) {
    byte[] payload = new byte[1_024];
    try {
      pool.execute(() -> payload[0]++);
    } catch (RejectedExecutionException refused) {
      return payload;
    }
    throw new AssertionError("The full pool took a task");
  }

  private ThreadPool full(String name, RejectedExecutionHandler handler)
      throws InterruptedException {
    ThreadPool pool = pool(name, 1);
    PoolMetrics.bind(registry, pool);
    fill(pool, handler);
    return pool;
  }

  private void configure(DistributionStatisticConfig.Builder wanted) {
    registry
        .config()
        .meterFilter(
            new MeterFilter() {
              @Override
              public DistributionStatisticConfig configure(
                  Meter.Id id, DistributionStatisticConfig config) {
                return wanted.build().merge(config);
              }
            });
  }
}
