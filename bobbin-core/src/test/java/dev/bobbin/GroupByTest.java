package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A pool with {@code groupBy} must still look like any other to code that knows nothing of it. */
class GroupByTest extends TaskOptionsFixture {
  private final ThreadLocal<String> tenant = new ThreadLocal<>();

  private ThreadPoolBuilder byTenant() {
    tenant.set("a");
    return builder().threads(1).groupBy(tenant::get);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "execute",
        "submit",
        "task",
        "options",
        "key",
        "stage",
        "queue",
        "service",
        "invokeAll",
        "map"
      })
  void everyWayInJoinsTheCallersGroup(String way) {
    ThreadPool pool = busy(byTenant());
    Callable<Object> body = () -> way;

    inBackground(() -> {
      tenant.set("b");
      switch (way) {
        case "execute" -> pool.execute(NOTHING);
        case "submit" -> pool.submit(body);
        case "task" -> pool.task(body).submit();
        case "options" -> pool.task(body).priority(Priority.LOW).submit();
        case "key" -> pool.executorForKey("k").execute(NOTHING);
        case "stage" -> CompletableFuture.runAsync(NOTHING, pool);
        case "queue" -> pool.getQueue().put(NOTHING);
        case "service" -> new ExecutorCompletionService<>(pool).submit(body);
        case "invokeAll" -> pool.invokeAll(List.of(body));
        default -> pool.map(List.of(1), item -> item).forEach(_ -> {});
      }
      return null;
    });

    waitUntil(() -> pool.diagnose().endsWith("waiting tasks are \"b\" (1)"));
  }

  @Test
  void namedGroupWinsAndNullIsNoGroup() {
    ThreadPool pool = busy(byTenant());

    pool.task(NOTHING).group("named").submit();
    tenant.remove();
    pool.execute(NOTHING);

    assertThat(pool.diagnose())
        .endsWith("2 tasks wait; the groups with the most waiting tasks are \"named\" (1)");
  }

  @Test
  void tasksAreShownRemovedAndHandedBackAsSubmitted() {
    ThreadPool pool = busy(byTenant());
    Runnable removed = () -> started.add("removed");
    pool.execute(NOTHING);
    pool.execute(removed);
    Task<String> future = named(pool, "future").submit();

    assertThat(pool.getQueue()).containsExactly(NOTHING, removed, future);
    assertThat(pool.remove(removed)).isTrue();
    assertThat(pool.shutdownNow()).containsExactly(NOTHING, future);
  }

  @Test
  void taskOfAnExecutorForOneKeyOrGroupCanBeRemoved() {
    ThreadPool pool = busy(builder().threads(1));
    pool.executorForKey("k").execute(NOTHING);
    pool.executorForGroup("g").execute(NOTHING);

    assertThat(List.of(pool.remove(NOTHING), pool.remove(NOTHING), pool.remove(NOTHING)))
        .containsExactly(true, true, false);
  }

  @Test
  void cancellingFreesThePlaceInTheGroup() {
    ThreadPool pool = busy(byTenant().groupLimits(1, 1));

    pool.submit(NOTHING).cancel(false);

    assertThat(fill(pool)).isOne();
    assertThat(pool.stats().cancelled()).isOne();
  }

  @Test
  void droppedFutureIsCancelled() {
    ThreadPool pool = busy(byTenant().groupLimits(1, 1).whenFull(Overflow.discardOldest()));
    Future<?> oldest = pool.submit(NOTHING);

    pool.execute(NOTHING);

    assertThat(oldest).isCancelled();
    assertThat(pool.stats().dropped()).isOne();
  }

  @Test
  void hooksAndHandlersSeeTheTaskAndItsFailureOnce() throws Exception {
    RuntimeException failure = new IllegalStateException("broken");
    Runnable task = throwing(failure);
    List<Object> seen = new CopyOnWriteArrayList<>();
    ThreadPool pool =
        audited(
            new ThreadPool(byTenant()) {
              @Override
              protected void afterExecute(Runnable ended, Throwable thrown) {
                seen.addAll(List.of(ended, thrown));
              }
            });

    pool.execute(task);

    expectUncaught(failure);
    finish(pool);
    assertThat(seen).containsExactly(task, failure);
    assertThat(pool.stats().failed()).isOne();
  }

  @Test
  void contextIsRestoredOnce() throws Exception {
    AtomicInteger restored = new AtomicInteger();
    ThreadPool pool =
        pool(
            byTenant()
                .context(() ->
                    () -> {
                      restored.incrementAndGet();
                      return () -> {};
                    }));

    pool.execute(NOTHING);
    pool.submit(NOTHING);

    finish(pool);
    assertThat(restored).hasValue(2);
  }

  @Test
  void stopReportsAFutureThatFailsInItsGrace() {
    ThreadPool pool = pool(byTenant());
    RuntimeException failure = new IllegalStateException("broken");
    pool.submit(() -> {
      waitUntil(pool::isShutdown);
      throw failure;
    });

    assertThat(pool.stop(HOUR).failed()).containsExactly(failure);
  }

  @Test
  void schedulersTasksWithNoDelayAreGrouped() throws Exception {
    tenant.set("a");
    ThreadPool pool = busy(onManualTime().threads(1).groupBy(tenant::get).groupLimits(1, 1));
    pool.submit(NOTHING).cancel(false);
    Future<String> accepted = pool.submit(() -> "ran");

    assertThatThrownBy(() -> pool.execute(NOTHING)).hasMessageContaining("group \"a\" is full");
    release();
    assertThat(resultOf(accepted)).isEqualTo("ran");
  }
}
