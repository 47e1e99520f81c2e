package dev.bobbin;

import static java.util.concurrent.CompletableFuture.runAsync;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * No step costs more as the backlog grows. Nothing is timed: each test is so large that it would
 * run for hours if one did, and takes a moment otherwise.
 */
class BacklogCostTest extends TaskOptionsFixture {
  private static final int BACKLOG = 500_000;
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  @Test
  void tasksBehindAKeyAreRemovedOneByOne() {
    ThreadPool pool = busy(builder().threads(1).queueCapacity(BACKLOG));
    List<Task<?>> tasks = new ArrayList<>();
    IntStream.range(0, BACKLOG).forEach(unused -> tasks.add(pool.task(NOTHING).key(1).submit()));
    Collections.reverse(tasks);

    assertThat(tasks.stream().filter(pool::remove).count()).isEqualTo(BACKLOG);
    assertThat(pool.getQueue()).isEmpty();
  }

  @Test
  void evictionPassesEachStageOnce() {
    ThreadPool pool =
        busy(builder().threads(1).queueCapacity(BACKLOG + 1).whenFull(Overflow.discardOldest()));
    IntStream.range(0, BACKLOG).forEach(unused -> runAsync(NOTHING, pool));

    IntStream.rangeClosed(0, BACKLOG).forEach(unused -> pool.execute(NOTHING));

    assertThat(pool.stats().dropped()).isEqualTo(BACKLOG);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, BACKLOG / 20, BACKLOG / 5})
  void evictionAmongKeysDoesNotLookAtEveryKey(int keys) {
    int capacity = BACKLOG / 5;
    ThreadPool pool =
        pool(builder().threads(1).queueCapacity(capacity).whenFull(Overflow.discardOldest()));
    stubborn(pool, "holder").key(0).submit();
    awaitStarts(1);

    for (int i = 0; i < BACKLOG; i++) {
      pool.task(NOTHING).key(i % keys).submit();
    }

    assertThat(pool.stats().dropped()).isEqualTo(BACKLOG - capacity);
  }

  @Test
  void helpedMapDoesNotSearchTheBacklog() throws Exception {
    ThreadPool pool = pool(builder().threads(1).queueCapacity(2 * BACKLOG).helpWhileWaiting());
    Iterable<Integer> items = IntStream.range(0, BACKLOG).boxed()::iterator;

    Future<Long> count =
        pool.submit(() -> {
          IntStream.range(0, BACKLOG).forEach(unused -> pool.execute(NOTHING));
          return pool.map(items, item -> item).stream().count();
        });

    assertThat(count.get()).isEqualTo(BACKLOG);
  }

  @Test
  void waiterThatGivesUpDoesNotCopyTheOthers() throws Exception {
    Task<?> task = pool(builder()).task(blocker()).submit();
    IntStream.range(0, 4_000).forEach(unused -> task.onComplete((result, failure) -> {}));
    long before = THREADS.getCurrentThreadAllocatedBytes();

    for (int i = 0; i < 1_000; i++) {
      try {
        task.get(1, NANOSECONDS);
      } catch (TimeoutException expected) {
        // It has joined the listeners, and left them.
      }
    }

    assertThat((THREADS.getCurrentThreadAllocatedBytes() - before) / 1_000).isLessThan(10_000);
  }

  @Test
  void cancelledTasksBehindStuckWorkersTakeNoMemory() {
    ThreadPool pool = busy(builder().threads(1).queueCapacity(2));
    pool.execute(NOTHING);
    System.gc();
    long before = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();

    for (int i = 0; i < 10 * BACKLOG; i++) {
      pool.submit(NOTHING).cancel(false);
    }

    System.gc();
    long after = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    assertThat(after - before).isLessThan(10L * BACKLOG);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void evictionPassesEachStageBehindAKeyOnce(boolean keyedVictims) {
    int stages = BACKLOG / 2;
    ThreadPool pool =
        busy(builder().threads(1).queueCapacity(stages + 1).whenFull(Overflow.discardOldest()));
    Executor keyed = pool.executorForKey(1);
    IntStream.range(0, stages).forEach(unused -> runAsync(NOTHING, keyed));

    IntStream.rangeClosed(0, stages)
        .forEach(unused -> (keyedVictims ? keyed : pool).execute(NOTHING));

    assertThat(pool.stats().dropped()).isEqualTo(stages);
  }

  @Test
  void tasksThatHaltTheirKeyAreCancelledTogether() {
    int tasks = BACKLOG / 2;
    ThreadPool pool = busy(builder().threads(1).queueCapacity(tasks));
    IntStream.range(0, tasks)
        .forEach(unused -> pool.task(NOTHING).key(1).haltKeyOnFailure().submit());

    assertThat(pool.tasksOf(1).cancel()).isEqualTo(tasks);
  }
}
