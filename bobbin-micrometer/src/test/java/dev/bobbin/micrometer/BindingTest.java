package dev.bobbin.micrometer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import dev.bobbin.PoolMonitor;
import dev.bobbin.Scheduler;
import dev.bobbin.ThreadPool;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.jvm.ExecutorServiceMetrics;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BindingTest extends Fixture {
  private final ThreadPool pool = pool("images", 1);

  @Test
  void poolThatIsBoundTwiceTimesEachTaskOnce() {
    PoolMetrics first = PoolMetrics.bind(registry, pool);
    first.bindTo(registry);
    PoolMetrics.bind(registry, pool);
    runOneAndClose(pool);
    PoolMetrics.bind(registry, pool);

    assertThat(Scrape.of(registry, "images")).containsEntry("executor_seconds_count", 1.0);
    first.close();
    assertThat(registry.getMeters()).isEmpty();
  }

  @Test
  void oneBinderServesSeveralRegistries() {
    MeterRegistry other = new SimpleMeterRegistry();
    try (PoolMetrics metrics = PoolMetrics.bind(registry, pool)) {
      metrics.bindTo(other);
      runOneAndClose(pool);
      assertThat(List.of(registry, other))
          .allSatisfy(each -> assertThat(each.get("executor").timer().count()).isOne());
    }
    assertThat(List.of(registry, other)).allMatch(each -> each.getMeters().isEmpty());
  }

  @Test
  void closingRemovesItsMetersAndItsMonitorOnly() {
    PoolMonitor users = new PoolMonitor() {};
    Scheduler scheduler = ending(Scheduler.builder("ticks").build());
    scheduler.setMonitor(users);
    PoolMetrics.bind(registry, pool);
    List<Meter> others = registry.getMeters();
    PoolMetrics metrics = PoolMetrics.bind(registry, scheduler);
    Timer runs = registry.get("executor").tag("name", "ticks").timer();
    metrics.close();
    metrics.close();
    runOneAndClose(scheduler);

    assertThat(registry.getMeters()).containsExactlyInAnyOrderElementsOf(others);
    assertThat(registry.scrape()).contains("images").doesNotContain("ticks");
    assertThat(runs.count()).isZero();
    assertThat(scheduler.getMonitor()).isSameAs(users);
  }

  @Test
  void closingReachesThroughFiltersAndComposites() {
    registry.config().commonTags("region", "eu");
    MeterRegistry composite = new CompositeMeterRegistry().add(registry);
    composite.config().meterFilter(MeterFilter.renameTag("executor", "name", "pool"));
    PoolMetrics metrics = PoolMetrics.bind(composite, pool, Tag.of("team", "search"));
    runOneAndClose(pool);
    assertThat(registry.scrape())
        .contains("executor_seconds_count{pool=\"images\",region=\"eu\",team=\"search\"} 1");

    metrics.close();
    assertThat(registry.scrape()).isEmpty();
  }

  @Test
  void newPoolTakesOverFromOneThatIsShutDown() throws Exception {
    PoolMetrics old = PoolMetrics.bind(registry, pool);
    occupy(pool);
    pool.execute(NOTHING);
    pool.shutdown();
    ThreadPool next = pool("images", 5);
    PoolMetrics.bind(registry, next);
    gate.complete(null);
    pool.close();
    old.close();
    runOneAndClose(next);

    assertThat(Scrape.of(registry, "images"))
        .containsEntry("executor_pool_max_threads", 5.0)
        .containsEntry("executor_completed_tasks_total", 1.0)
        .containsEntry("executor_seconds_count", 1.0);
  }

  @Test
  void nameOfARunningPoolIsRefusedUntilItsMetersAreClosed() {
    PoolMetrics first = PoolMetrics.bind(registry, pool);
    ThreadPool twin = pool("images", 5);
    assertRefused(twin);

    first.close();
    PoolMetrics.bind(registry, twin);
    assertThat(Scrape.of(registry, "images")).containsEntry("executor_pool_max_threads", 5.0);
  }

  @Test
  void nameOfAJdkPoolIsRefused() {
    ExecutorServiceMetrics.monitor(registry, ending(Executors.newFixedThreadPool(3)), "images");
    assertRefused(pool);
  }

  @Test
  void tagTellsPoolsOfOneNameApart() {
    PoolMetrics.bind(registry, pool, Tag.of("shard", "a"));
    PoolMetrics.bind(registry, pool("images", 5), Tag.of("shard", "b"));

    assertThat(registry.scrape())
        .contains(
            "executor_pool_max_threads{name=\"images\",shard=\"a\"} 1.0",
            "executor_pool_max_threads{name=\"images\",shard=\"b\"} 5.0");
  }

  @Test
  void registryThatRefusesOneMeterKeepsNone() {
    registry
        .config()
        .meterFilter(
            MeterFilter.deny(id -> {
              if (id.getName().equals("executor")) {
                throw new IllegalStateException("no timers");
              }
              return false;
            }));

    assertThatIllegalStateException()
        .isThrownBy(() -> PoolMetrics.bind(registry, pool))
        .withMessage("no timers");
    assertThat(registry.getMeters()).isEmpty();
  }

  @Test
  void timingCanBeLeftOutAndAddedLater() throws Exception {
    new PoolMetrics(pool).withoutTiming().bindTo(registry);
    pool.execute(NOTHING);
    awaitSample("images", "executor_completed_tasks_total", 1);
    assertThat(registry.scrape()).contains("executor_refused").doesNotContain("seconds");

    PoolMetrics.bind(registry, pool);
    runOneAndClose(pool);
    assertThat(Scrape.of(registry, "images")).containsEntry("executor_seconds_count", 1.0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a\"} 1\nforged{name=\"b", "back\\slash", "%s {0} <b>", "größe 線 🧵"})
  void anyNameStaysOneLabel(String name) {
    ThreadPool named = pool(name, 1);
    PoolMetrics metrics = PoolMetrics.bind(registry, named);
    runOneAndClose(named);

    String escaped = name.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
    assertThat(Scrape.of(registry, escaped)).containsEntry("executor_seconds_count", 1.0);
    assertThat(registry.scrape().lines()).allMatch(line -> line.matches("(# |executor_).*"));
    metrics.close();
    assertThat(registry.scrape()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void terminatedPoolIsCollectedAndItsNameIsFree(boolean scheduler) {
    List<PoolMetrics> kept = new ArrayList<>();
    awaitCollected(List.of(bindAndEnd(scheduler, kept)));
    assertThat(Scrape.of(registry, "gone")).containsEntry("executor_seconds_count", 1.0);

    PoolMetrics.bind(registry, pool("gone", 5));
    kept.forEach(PoolMetrics::close);
    assertThat(Scrape.of(registry, "gone")).containsEntry("executor_pool_max_threads", 5.0);
  }

  @Test
  void registryThatIsDroppedIsCollected() {
    awaitCollected(List.of(bindToNewRegistry()));
  }

  @Test
  void nullIsNamed() {
    assertThatNullPointerException()
        .isThrownBy(() -> PoolMetrics.bind(null, pool))
        .withMessage("registry is null");
    assertThatNullPointerException()
        .isThrownBy(() -> PoolMetrics.bind(registry, null))
        .withMessage("pool is null");
    assertThatNullPointerException()
        .isThrownBy(() -> PoolMetrics.bind(registry, pool, (Tag) null))
        .withMessage("a tag is null");
  }

  private WeakReference<ThreadPool> bindAndEnd(boolean scheduler, List<PoolMetrics> kept) {
    ThreadPool gone = (scheduler ? Scheduler.builder("gone") : ThreadPool.builder("gone")).build();
    kept.add(PoolMetrics.bind(registry, gone));
    runOneAndClose(gone);
    return new WeakReference<>(gone);
  }

  private WeakReference<MeterRegistry> bindToNewRegistry() {
    MeterRegistry dropped = new SimpleMeterRegistry();
    PoolMetrics.bind(dropped, pool);
    return new WeakReference<>(dropped);
  }

  private void assertRefused(ThreadPool twin) {
    String before = registry.scrape();
    assertThatIllegalStateException()
        .isThrownBy(() -> PoolMetrics.bind(registry, twin))
        .withMessageContaining("named \"images\"");
    assertThat(registry.scrape()).isEqualTo(before);
  }

  private static void runOneAndClose(ThreadPool pool) {
    pool.execute(NOTHING);
    pool.close();
  }
}
