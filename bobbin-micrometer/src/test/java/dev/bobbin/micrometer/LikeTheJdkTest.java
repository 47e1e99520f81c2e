package dev.bobbin.micrometer;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.Scheduler;
import dev.bobbin.ThreadPool;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.binder.jvm.ExecutorServiceMetrics;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A Bobbin pool and a JDK pool share one registry, get the same tasks, and show the same. */
class LikeTheJdkTest extends Fixture {
  private static final int CAPACITY = 10;

  enum Binder {
    BOBBINS,
    MICROMETERS
  }

  @ParameterizedTest
  @CsvSource({"BOBBINS,true", "BOBBINS,false", "MICROMETERS,true", "MICROMETERS,false"})
  void poolShowsWhatTheJdksDoes(Binder binder, boolean ownQueue) throws Exception {
    ThreadPool pool =
        ownQueue
            ? ThreadPool.builder("images").threads(2).queueCapacity(CAPACITY).build()
            : new ThreadPool(2, 2, 1, SECONDS, new ArrayBlockingQueue<>(CAPACITY));
    ExecutorService jdk =
        new ThreadPoolExecutor(2, 2, 1, SECONDS, new ArrayBlockingQueue<>(CAPACITY));
    for (ExecutorService each : List.of(bound(binder, pool), timed(jdk, "jdk"))) {
      each.submit(NOTHING).get();
      occupy(each);
      occupy(each);
      each.execute(NOTHING);
      each.submit(NOTHING);
      each.submit(() -> "a result");
    }
    assertSameMeters();
    awaitSample("bobbin", "executor_queued_tasks", 3);
    awaitSameSamples(Map.of());

    gate.complete(null);
    awaitSample("bobbin", "executor_completed_tasks_total", 6);
    awaitSameSamples(Map.of());
  }

  @ParameterizedTest
  @EnumSource
  void schedulerShowsWhatTheJdksDoes(Binder binder) throws Exception {
    Scheduler scheduler = new Scheduler(1);
    for (ExecutorService pool :
        List.of(bound(binder, scheduler), timed(new ScheduledThreadPoolExecutor(1), "jdk"))) {
      ScheduledExecutorService each = (ScheduledExecutorService) pool;
      each.schedule(NOTHING, 1, MILLISECONDS).get();
      each.schedule(NOTHING, 1, HOURS);
      each.scheduleAtFixedRate(NOTHING, 0, 1, HOURS);
      each.scheduleWithFixedDelay(NOTHING, 1, 1, HOURS);
      each.scheduleWithFixedDelay(NOTHING, 1, 1, HOURS);
    }
    assertSameMeters();
    awaitSample("bobbin", "executor_completed_tasks_total", 2);
    awaitSample("bobbin", "executor_queued_tasks", 4);
    // The JDK's scheduler has no bound, and Micrometer does not time a timer's wait.
    awaitSameSamples(
        Map.of(
            "executor_queue_remaining_tasks",
            (double) scheduler.getQueue().remainingCapacity(),
            "executor_idle_seconds_count",
            binder == Binder.BOBBINS ? 2.0 : 0.0));
  }

  private ExecutorService bound(Binder binder, ThreadPool pool) {
    if (binder == Binder.MICROMETERS) {
      return timed(pool, "bobbin");
    }
    PoolMetrics.bind(registry, pool, Tag.of("name", "bobbin"));
    return ending(pool);
  }

  private ExecutorService timed(ExecutorService pool, String name) {
    return ExecutorServiceMetrics.monitor(registry, ending(pool), name);
  }

  private void assertSameMeters() {
    assertThat(meters("bobbin")).containsAll(meters("jdk"));
    assertThat(meters("jdk")).hasSizeGreaterThanOrEqualTo(9);
  }

  private List<String> meters(String name) {
    return registry.getMeters().stream()
        .filter(meter -> name.equals(meter.getId().getTag("name")))
        .map(meter ->
            "%s %s %s %s %s"
                .formatted(
                    meter.getId().getName(),
                    meter.getClass(),
                    meter.getId().getBaseUnit(),
                    meter.getId().getDescription(),
                    meter.getId().getTags().stream().map(Tag::getKey).toList()))
        .toList();
  }

  private void awaitSameSamples(Map<String, Double> differences) {
    eventually()
        .untilAsserted(() -> {
          Map<String, Double> expected = Scrape.of(registry, "jdk");
          Map<String, Double> actual = Scrape.of(registry, "bobbin");
          assertThat(actual).containsKeys(expected.keySet().toArray(String[]::new));
          expected.keySet().removeIf(series -> series.matches(".*_seconds_(sum|max)"));
          expected.putAll(differences);
          assertThat(actual).containsAllEntriesOf(expected);
        });
  }
}
