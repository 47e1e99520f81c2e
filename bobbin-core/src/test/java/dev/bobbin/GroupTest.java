package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GroupTest extends TaskOptionsFixture {
  private void submit(ThreadPool pool, String group, int tasks) {
    IntStream.rangeClosed(1, tasks).forEach(i -> named(pool, group + i).group(group).submit());
  }

  private void occupyGroup(ThreadPool pool, String group, int tasks) {
    int target = blocked.get() + tasks;
    IntStream.range(0, tasks).forEach(_ -> pool.task(blocker()).group(group).submit());
    waitUntil(() -> blocked.get() == target);
  }

  // Turns

  @Test
  void groupsTakeTurnsAndTheTasksWithNoneAreOneGroup() throws Exception {
    ThreadPool pool = busy(builder().threads(1));
    List.of("x1", "x2", "x3").forEach(name -> named(pool, name).submit());
    submit(pool, "a", 4);
    submit(pool, "b", 2);

    finish(pool);

    assertThat(started).containsExactly("a1", "b1", "x1", "a2", "b2", "x2", "a3", "x3", "a4");
  }

  @Test
  void quietGroupIsNextHoweverDeepTheBacklog() throws Exception {
    ThreadPool pool = pool(builder().threads(1));
    pool.pause();
    pool.task(blocker()).group("busy").submit();
    submit(pool, "busy", 1_000);
    pool.resume();
    waitUntil(() -> blocked.get() == 1);

    submit(pool, "quiet", 1);
    finish(pool);

    assertThat(started).startsWith("quiet1", "busy1");
  }

  @Test
  void groupThatKeepsComingBackStarvesNobody() {
    ThreadPool pool = busy(builder().threads(1));
    Executor returning = pool.executorForGroup("returning");
    returning.execute(
        new Runnable() {
          @Override
          public void run() {
            if (started.size() < 4) {
              returning.execute(this);
            }
          }
        });
    submit(pool, "a", 2);
    List.of("x1", "x2").forEach(name -> named(pool, name).submit());

    release();

    awaitStarts(4);
    waitUntil(() -> pool.awaitIdle(SECOND));
  }

  @Test
  void priorityOutranksTurns() throws Exception {
    ThreadPool pool = busy(builder().threads(1));
    named(pool, "low").group("b").priority(Priority.LOW).submit();
    submit(pool, "b", 1);
    List.of("high1", "high2")
        .forEach(name -> named(pool, name).group("a").priority(Priority.HIGH).submit());

    finish(pool);

    assertThat(started).containsExactly("high1", "high2", "b1", "low");
  }

  @Test
  void keyKeepsItsPlaceInItsGroupAndYieldsAfterEachTask() throws Exception {
    ThreadPool pool = busy(builder().threads(1));
    List.of("k1", "k2", "k3").forEach(name -> named(pool, name).group("a").key("k").submit());
    submit(pool, "a", 1);
    submit(pool, "b", 3);

    finish(pool);

    assertThat(started).containsExactly("k1", "b1", "k2", "b2", "k3", "b3", "a1");
  }

  // Limits

  @Test
  void groupHoldsExactlyItsLimitsAndNoMoreThreads() throws Exception {
    ThreadPool pool = pool(builder().threads(0, 8).groupLimits(2, 3));

    IntStream.range(0, 5).forEach(_ -> pool.task(blocker()).group("busy").submit());

    assertThatThrownBy(() -> submit(pool, "busy", 1))
        .isInstanceOf(RejectedExecutionException.class)
        .hasMessageContaining(
            "its group \"busy\" is full, at its limits of 2 running and 3 waiting tasks");
    waitUntil(() -> blocked.get() == 2);
    assertThat(pool.getPoolSize()).isEqualTo(2);
    assertThat(pool.getQueue()).hasSize(3);
    assertThat(resultOf(named(pool, "quiet").group("quiet").submit())).isEqualTo("quiet");
    assertThat(pool.diagnose()).contains("3 for their group's running limit", "\"busy\" (3)");
  }

  @Test
  void queuedLimitHoldsWhenOthersHaveTheThreads() {
    ThreadPool pool = busy(builder().threads(2).groupLimits(2, 1));

    submit(pool, "a", 1);

    assertThatThrownBy(() -> submit(pool, "a", 1)).hasMessageContaining("is full");
  }

  @Test
  void tasksBehindAKeyCountAsWaiting() {
    ThreadPool pool = pool(builder().threads(4).groupLimits(4, 2));
    TaskBuilder<?> keyed = pool.task(blocker()).group("g").key("k");
    keyed.submit();
    waitUntil(() -> blocked.get() == 1);
    keyed.submit();
    Task<?> last = keyed.submit();
    assertThatThrownBy(keyed::submit).hasMessageContaining("is full");

    last.cancel(false);

    assertThat(keyed.submit()).isNotDone();
  }

  @Test
  void haltedKeyFreesItsPlacesInTheGroup() throws Exception {
    ThreadPool pool = busy(builder().threads(1).groupLimits(1, 3));
    Task<String> failed = failing(pool, "first", 1).group("g").key("k").haltKeyOnFailure().submit();
    List.of("k2", "k3").forEach(name -> named(pool, name).group("g").key("k").submit());
    release();
    assertFailureOf(failed).isInstanceOf(IOException.class);
    assertThat(pool.awaitIdle(HOUR)).isTrue();
    pool.pause();

    submit(pool, "g", 3);

    assertThat(pool.getQueue()).hasSize(3);
  }

  @Test
  void taskThatBacksOffLetsAnotherOfItsGroupRun() throws Exception {
    ThreadPool pool = pool(onManualTime().threads(1).groupLimits(1, 5));
    Task<String> retried = backingOff(pool, failing(pool, "retried", 1).group("g"));

    assertThat(resultOf(named(pool, "next").group("g").submit())).isEqualTo("next");
    time.advance(HOUR);
    assertThat(resultOf(retried)).isEqualTo("retried");
  }

  @Test
  void runningLimitHoldsUnderLoad() throws Exception {
    ThreadPool pool =
        pool(builder().threads(8).workStealing().groupLimits(2, 16).whenFull(Overflow.block()));
    List<AtomicInteger> running = Stream.generate(AtomicInteger::new).limit(3).toList();
    AtomicInteger most = new AtomicInteger();
    Callable<Void> submitting =
        () -> {
          for (int i = 0; i < 5_000; i++) {
            AtomicInteger group = running.get(i % 3);
            TaskBuilder<?> task =
                pool.task(
                        () -> {
                          most.accumulateAndGet(group.incrementAndGet(), Math::max);
                          Thread.yield();
                          group.decrementAndGet();
                        })
                    .group(group);
            (i % 4 == 0 ? task.key(i % 5) : task).submit();
          }
          return null;
        };

    for (Caller<Void> caller : List.of(inBackground(submitting), inBackground(submitting))) {
      caller.result();
    }

    finish(pool);
    assertThat(most.get()).isBetween(1, 2);
    assertThat(pool.getCompletedTaskCount()).isEqualTo(10_000);
  }

  // Overflow

  @Test
  void discardOldestDropsTheGroupsOwn() {
    ThreadPool pool =
        busy(builder().threads(1).groupLimits(1, 2).whenFull(Overflow.discardOldest()));
    Task<String> others = named(pool, "other").group("other").key("k").submit();
    Task<String> oldest = named(pool, "oldest").group("g").key("k").submit();

    submit(pool, "g", 2);

    assertThat(oldest).isCancelled();
    assertThat(pool.getQueue()).hasSize(3).contains(others);
  }

  @Test
  void discardOldestSparesAGroupsStages() {
    ThreadPool pool =
        busy(builder().threads(1).groupLimits(1, 1).whenFull(Overflow.discardOldest()));
    CompletableFuture<Void> stage = CompletableFuture.runAsync(NOTHING, pool.executorForGroup("g"));

    assertThatThrownBy(() -> submit(pool, "g", 1)).hasMessageContaining("is full");

    release();
    assertThat(stage).succeedsWithin(HOUR);
  }

  @Test
  void fullPoolEvictsTheOldestOfAnyGroup() {
    ThreadPool pool =
        busy(builder().threads(1).queueCapacity(2).whenFull(Overflow.discardOldest()));
    Task<String> oldest = named(pool, "oldest").group("a").submit();

    submit(pool, "b", 2);

    assertThat(oldest).isCancelled();
  }

  @Test
  void blockedSubmitterHoldsUpNoOtherGroup() throws Exception {
    ThreadPool pool =
        pool(builder().threads(2).queueCapacity(1).groupLimits(1, 0).whenFull(Overflow.block()));
    occupyGroup(pool, "busy", 1);
    Caller<Task<String>> first = waiting(() -> named(pool, "first").group("busy").submit());
    Caller<Task<String>> second = waiting(() -> named(pool, "second").group("busy").submit());

    for (int i = 0; i < 20; i++) {
      resultOf(named(pool, "quiet").group("quiet").submit());
    }

    release();
    resultOf(first.result());
    resultOf(second.result());
    assertThat(started).endsWith("first", "second");
  }

  @Test
  void shutdownEndsAWaitForAGroup() {
    ThreadPool pool = pool(builder().threads(2).groupLimits(1, 0).whenFull(Overflow.block()));
    occupyGroup(pool, "g", 1);
    Caller<Task<String>> caller = waiting(() -> named(pool, "late").group("g").submit());

    pool.shutdown();

    assertThat(caller.failure()).hasMessageContaining("shut down");
  }

  @Test
  void callerRunsOnlyUnderTheRunningLimit() {
    ThreadPool pool = pool(builder().threads(1).groupLimits(1, 0).whenFull(Overflow.callerRuns()));
    occupyGroup(pool, "full", 1);

    submit(pool, "free", 1);

    assertThatThrownBy(() -> submit(pool, "full", 1))
        .isInstanceOf(RejectedExecutionException.class)
        .hasMessageContaining("running limit");
    assertThat(started).containsExactly("free1");
  }

  @Test
  void growLeavesThePoolAloneForAFullGroup() {
    ThreadPool pool =
        pool(builder().threads(2).queueCapacity(10).groupLimits(1, 0).whenFull(Overflow.grow()));
    occupyGroup(pool, "g", 1);

    assertThatThrownBy(() -> submit(pool, "g", 1)).hasMessageContaining("is full");
    assertThat(pool.getQueueCapacity()).isEqualTo(10);
  }

  // Waiting for one's own group

  @Test
  void waitThatTheRunningLimitMakesEndlessFails() {
    ThreadPool pool = pool(builder().threads(4).groupLimits(1, 5));

    Task<String> parent =
        pool.task(() -> named(pool, "child").group("g").submit().get()).group("g").submit();

    assertFailureOf(parent)
        .hasMessageContaining("is deadlocked")
        .hasMessageContaining("running limit");
  }

  @Test
  void helperRunsItsChildInItsOwnPlace() throws Exception {
    ThreadPool pool =
        pool(builder().threads(4).groupLimits(1, 5).groupBy(() -> "g").helpWhileWaiting());

    assertThat(resultOf(pool.submit(() -> pool.submit(() -> "child").get()))).isEqualTo("child");
  }

  // Memory

  @Test
  void idleGroupIsNotKept() throws Exception {
    ThreadPool pool = pool(builder().threads(1).groupLimits(1, 1).maxQueueWait(HOUR));
    Object group = new Object();
    WeakReference<Object> reference = new WeakReference<>(group);
    resultOf(pool.task(NOTHING).group(group).submit());

    group = null;

    waitUntilCollected(reference);
    assertThat(pool.isShutdown()).isFalse();
  }

  @Test
  void millionGroupsPassThroughASmallHeap() throws Exception {
    ThreadPool pool = pool(builder().threads(2).groupLimits(1, 1).whenFull(Overflow.block()));

    IntStream.range(0, 1_000_000).forEach(group -> pool.executorForGroup(group).execute(NOTHING));

    finish(pool);
    assertThat(pool.getCompletedTaskCount()).isEqualTo(1_000_000);
  }

  @Test
  void badValuesAreRefusedByName() {
    assertThatThrownBy(() -> builder().groupLimits(0, 1))
        .hasMessage("groupLimits: running 0 is less than 1");
    assertThatThrownBy(() -> builder().groupLimits(1, -1))
        .hasMessage("groupLimits: queued -1 is negative");
    assertThatThrownBy(() -> pool(builder()).task(NOTHING).group(null)).hasMessage("group is null");
  }

  // Combined with other features

  @Test
  void manyTasksOfOneGroupRetryAtOnce() throws Exception {
    ThreadPool pool = pool(builder().threads(4).groupLimits(3, 1_000));
    Retry retry = Retry.attempts(4).delay((attempt, _) -> Duration.ofMillis(attempt - 1));

    List<Task<String>> tasks =
        IntStream.range(0, 200)
            .mapToObj(_ -> failing(pool, "task", 3).group("g").retry(retry).submit())
            .toList();

    for (Task<String> task : tasks) {
      assertThat(resultOf(task)).isEqualTo("task");
    }
  }

  @Test
  void taskThatItsCallerMayNotRunUsesNoPermit() throws Exception {
    ThreadPool pool =
        pool(
            builder()
                .threads(2)
                .groupLimits(1, 0)
                .rateLimit(2, HOUR)
                .whenFull(Overflow.callerRuns()));
    occupyGroup(pool, "busy", 1);

    assertThatThrownBy(() -> submit(pool, "busy", 1)).hasMessageContaining("running limit");

    assertThat(resultOf(named(pool, "quiet").group("quiet").submit())).isEqualTo("quiet");
    assertThat(pool.diagnose()).contains("1 task was refused");
  }

  @Test
  void fullGroupAddsNoThreadToABusyPool() {
    ThreadPool pool = busy(builder().threads(1).groupLimits(1, 1).whenFull(Overflow.grow()));
    submit(pool, "g", 1);

    assertThatThrownBy(() -> submit(pool, "g", 1)).hasMessageContaining("is full");
    assertThat(pool.getPoolSize()).isOne();
  }
}
