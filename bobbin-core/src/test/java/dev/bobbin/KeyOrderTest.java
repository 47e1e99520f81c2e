package dev.bobbin;

import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where a key's tasks stand among all the others. */
class KeyOrderTest extends TaskOptionsFixture {
  private static final String KEY = "account";

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void oneThreadRunsTasksInTheOrderSubmittedWhoeverLooksAtTheQueue(boolean shrunk)
      throws Exception {
    ThreadPool pool = pool(builder().threads(shrunk ? 4 : 1));
    pool.pause();
    Random random = new Random(1);
    List<String> names = IntStream.range(0, 2_000).mapToObj(String::valueOf).toList();
    List<Runnable> tasks = new ArrayList<>();
    for (String name : names) {
      int key = random.nextInt(5);
      tasks.add((key == 0 ? named(pool, name) : named(pool, name).key(key / 2)).submit());
    }
    pool.resize(1, 1);

    assertThat(pool.getQueue()).containsExactlyElementsOf(tasks);
    assertThat(pool.getQueue().peek()).isSameAs(tasks.get(0));

    finish(pool);
    assertThat(started).isEqualTo(names);
  }

  @Test
  void pollGivesTasksInTheOrderSubmitted() {
    ThreadPool pool = pool(builder().threads(1));
    stubborn(pool, "holder").key(KEY).submit();
    awaitStarts(1);
    List<Runnable> tasks = new ArrayList<>();
    for (int i = 0; i < 30; i++) {
      tasks.add(
          (i % 3 == 2 ? named(pool, "") : named(pool, "").key(i % 3 == 0 ? KEY : 1)).submit());
    }

    tasks.forEach(task -> assertThat(pool.getQueue().poll()).isSameAs(task));

    assertThat(pool.getQueue().poll()).isNull();
  }

  @Test
  void turnEndsForOlderTasksOnceItsTimeIsUp() throws Exception {
    ThreadPool pool = pool(builder().threads(2));
    occupy(pool, 1);
    pool.pause();
    List<String> names = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      String name = "task " + i;
      names.add(name);
      pool.task(() -> slowly(name)).key(i % 2).submit();
    }

    pool.resume();

    awaitStarts(20);
    assertThat(started).isEqualTo(names);
  }

  @Test
  void keyKeepsItsPlaceBesideALongBacklog() {
    ThreadPool pool = pool(builder().threads(2));
    occupy(pool, 1);
    pool.pause();
    IntStream.range(0, 10).forEach(unused -> pool.task(() -> slowly("keyed")).key(KEY).submit());
    IntStream.range(0, 1_000).forEach(unused -> named(pool, "younger").submit());

    pool.resume();

    awaitStarts(11);
    assertThat(started.indexOf("younger")).isEqualTo(10);
  }

  @Test
  void turnEndsForAHigherPriority() {
    ThreadPool pool = pool(builder().threads(2));
    occupy(pool, 1);
    pool.pause();
    pool.task(() -> named(pool, "high").priority(Priority.HIGH).submit()).key(KEY).submit();
    named(pool, "next").key(KEY).submit();

    pool.resume();

    awaitStarts(2);
    assertThat(started).containsExactly("high", "next");
  }

  @Test
  void turnEndsForAPause() throws Exception {
    ThreadPool pool = pool(builder().threads(2));
    pool.pause();
    pool.task(pool::pause).key(KEY).submit();
    Task<String> next = named(pool, "next").key(KEY).submit();

    pool.resume();

    waitUntil(() -> pool.getCompletedTaskCount() == 1);
    waitUntil(() -> threads.stream().allMatch(PoolFixture::isParked));
    assertThat(pool.getQueue()).containsExactly(next);
    pool.resume();
    assertThat(resultOf(next)).isEqualTo("next");
  }

  @Test
  void busyKeyDoesNotStarveALowerPriority() {
    ThreadPool pool = pool(builder().threads(1));
    pool.pause();
    named(pool, "low").priority(Priority.LOW).submit();
    IntStream.range(0, 200).forEach(unused -> named(pool, "keyed").key(KEY).submit());

    pool.resume();

    awaitStarts(201);
    assertThat(started.indexOf("low")).isBetween(32, 64);
  }

  @Test
  void cachedPoolAcceptsTheNextTaskOfAKeyWhoseLastHasJustEnded() throws Exception {
    ThreadPool pool = audited(Pools.cached("test"));

    for (int i = 0; i < 20_000; i++) {
      assertThat(pool.task(() -> "done").key(KEY).submit().get()).isEqualTo("done");
    }
  }

  @Test
  void executorForAKeyRunsItsTasksInOrderAndReportsTheirFailures() throws Exception {
    ThreadPool pool = pool(builder().threads(4));
    Executor account = pool.executorForKey(KEY);
    RuntimeException failure = new IllegalStateException("planned");
    List<Integer> unguarded = new ArrayList<>();

    IntStream.range(0, 5_000).forEach(i -> account.execute(() -> unguarded.add(i)));
    account.execute(throwing(failure));
    CompletableFuture<Integer> size = supplyAsync(unguarded::size, account);

    assertThat(resultOf(size)).isEqualTo(5_000);
    assertThat(unguarded).isSorted();
    expectUncaught(failure);
    finish(pool);
    assertThat(logged).isEmpty();
  }

  @Test
  void executorForAKeyEndsTheFuturesThatItDropsAndSparesStages() {
    ThreadPool pool =
        busy(builder().threads(1).queueCapacity(3).whenFull(Overflow.discardOldest()));
    Executor account = pool.executorForKey(KEY);
    CompletableFuture<String> first = supplyAsync(() -> "first", account);
    CompletableFuture<String> second = supplyAsync(() -> "second", account);
    FutureTask<String> evicted = new FutureTask<>(() -> "never");
    FutureTask<String> stopped = new FutureTask<>(() -> "never");
    account.execute(evicted);

    account.execute(stopped);

    assertThat(evicted).isCancelled();
    StopReport report = pool.stopAfterRunning(Duration.ZERO);
    assertThat(stopped).isCancelled();
    report.handedBack().forEach(Runnable::run);
    assertThat(first).isCompletedWithValue("first");
    assertThat(second).isCompletedWithValue("second");
  }

  @Test
  void executorForAKeyNeedsBobbinsQueueAndAKey() {
    ThreadPool onUsersQueue = (ThreadPool) pool(Kind.USER_QUEUE, 1, 1, 1);

    assertThatThrownBy(() -> onUsersQueue.executorForKey(KEY))
        .hasMessageContaining("cannot use executorForKey");
    assertThatThrownBy(() -> pool(builder()).executorForKey(null)).hasMessage("key is null");
  }

  /** Takes longer than a turn. */
  private void slowly(String name) {
    started.add(name);
    for (long end = System.nanoTime() + 300_000; System.nanoTime() - end < 0; ) {
      LockSupport.parkNanos(end - System.nanoTime());
    }
  }

  @Test
  void discardOldestDropsTheLowestPriorityEvenFromBehindAKey() {
    ThreadPool pool =
        pool(builder().threads(1).queueCapacity(3).whenFull(Overflow.discardOldest()));
    stubborn(pool, "holder").key(KEY).submit();
    awaitStarts(1);
    Task<String> ready = named(pool, "ready").priority(Priority.HIGH).submit();
    Task<String> normal = named(pool, "normal").key(KEY).submit();
    Task<String> low = named(pool, "low").key(KEY).priority(Priority.LOW).submit();

    Task<String> last = named(pool, "last").submit();

    assertThat(low).isCancelled();
    assertThat(pool.getQueue()).containsExactlyInAnyOrder(ready, normal, last);
  }

  @Test
  void cancellingARunningTaskEndsAWaitForFewerTasks() throws Exception {
    ThreadPool pool = pool(builder().threads(1));
    Task<String> running = stubborn(pool, "holder").key(KEY).submit();
    awaitStarts(1);
    FutureTask<Boolean> wait = new FutureTask<>(() -> pool.tasksOf(KEY).awaitFewerThan(1, HOUR));
    Thread waiter = new Thread(wait);
    waiter.start();
    waitUntil(() -> waiter.getState() == Thread.State.TIMED_WAITING);

    running.cancel(false);

    assertThat(resultOf(wait)).isTrue();
  }

  @Test
  void stuckSchedulerGivesACancelledTasksPlaceToANewOne() {
    Scheduler pool = (Scheduler) busy(Scheduler.builder("stuck").threads(1).queueCapacity(10));
    List<Future<?>> tasks =
        IntStream.range(0, 10).<Future<?>>mapToObj(unused -> pool.submit(NOTHING)).toList();

    tasks.get(3).cancel(false);

    assertThat(pool.submit(NOTHING)).isNotDone();
    assertThat(pool.getQueue()).hasSize(10);
  }
}
