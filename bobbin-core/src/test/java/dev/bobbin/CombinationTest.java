package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Timeouts, retries, keys and priorities together keep the pool's promises. */
class CombinationTest extends TaskOptionsFixture {
  private static final int SUBMITTERS = 3;

  private final Queue<String> violations = new ConcurrentLinkedQueue<>();

  @Test
  void usersQueueRefusesEachOptionByName() {
    ThreadPool pool = (ThreadPool) pool(Kind.USER_QUEUE, 1, 1, 1);
    TaskBuilder<?> task = pool.task(NOTHING);
    Map<String, ThrowingCallable> options =
        Map.of(
            "timeout", () -> task.timeout(SECOND),
            "runTimeout", () -> task.runTimeout(SECOND),
            "retry", () -> task.retry(atOnce(2)),
            "key", () -> task.key("key"),
            "haltKeyOnFailure", task::haltKeyOnFailure,
            "priority", () -> task.priority(Priority.HIGH),
            "tasksOf", () -> pool.tasksOf("key"));

    options.forEach((name, use) ->
        assertThatThrownBy(use)
            .isInstanceOf(UnsupportedOperationException.class)
            .hasMessageContainingAll(
                "cannot use " + name + ":", "LinkedBlockingQueue", "ThreadPool.builder"));
  }

  @RepeatedTest(20)
  void racingSubmittersFillAllLanesToExactlyTheBound() throws Exception {
    ThreadPool pool = pool(builder().threads(0, 3).queueCapacity(200));
    List<TaskBuilder<?>> kinds =
        List.of(
            pool.task(blocker()),
            pool.task(blocker()).priority(Priority.HIGH),
            pool.task(blocker()).priority(Priority.LOW).retry(atOnce(2)),
            pool.task(blocker()).key("key"));

    List<Integer> accepted =
        race(submitter ->
            () -> {
              int count = 0;
              while (trySubmit(kinds.get((submitter + count) % kinds.size())) != null) {
                count++;
              }
              return count;
            });

    assertThat(accepted.stream().mapToInt(count -> count).sum()).isEqualTo(3 + 200);
    waitUntil(() -> blocked.get() == 3);
    assertThat(pool.getQueue()).hasSize(200);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void queueShowsCountsAndRemovesTasksWhereverTheyWait(boolean onScheduler) throws Exception {
    ThreadPool pool = pool((onScheduler ? onManualTime() : builder()).threads(1));
    List<Task<String>> tasks = waitingEverywhere(pool);

    assertThat(pool.getQueue()).containsExactlyInAnyOrderElementsOf(tasks);
    assertThat(pool.getActiveCount()).isOne();
    assertThat(pool.getTaskCount() - pool.getCompletedTaskCount()).isEqualTo(1 + tasks.size());
    for (Task<String> task : tasks) {
      assertThat(pool.remove(task)).isTrue();
      assertThat(pool.remove(task)).isFalse();
    }

    assertThat(tasks).noneMatch(Task::isDone);
    finish(pool);
    assertThat(started).containsExactly("backing off");
  }

  @Test
  void purgeFreesThePlacesOfCancelledTasks() throws Exception {
    ThreadPool pool = pool(builder().threads(1).queueCapacity(9));
    waitingEverywhere(pool).forEach(task -> task.cancel(false));

    pool.purge();

    assertThat(fill(pool)).isEqualTo(9);
  }

  @Test
  void drainToTakesEveryWaitingTask() throws Exception {
    ThreadPool pool = pool(builder().threads(1));
    List<Task<String>> tasks = waitingEverywhere(pool);
    List<Runnable> drained = new ArrayList<>();

    pool.getQueue().drainTo(drained);

    assertThat(drained).containsExactlyInAnyOrderElementsOf(tasks);
  }

  @Test
  void clearLeavesNoWaitingTask() throws Exception {
    ThreadPool pool = pool(builder().threads(1));
    waitingEverywhere(pool);

    pool.getQueue().clear();

    assertThat(pool.getQueue()).isEmpty();
  }

  /** Blocks the pool's one thread, and returns a task for each place in which one can wait. */
  private List<Task<String>> waitingEverywhere(ThreadPool pool) throws Exception {
    Task<String> backingOff = backingOff(pool, failing(pool, "backing off", 1).key("key"));
    occupy(pool, 1);
    return List.of(
        backingOff,
        named(pool, "behind its key").key("key").submit(),
        named(pool, "high").priority(Priority.HIGH).submit(),
        named(pool, "normal").runTimeout(HOUR).submit(),
        named(pool, "low").priority(Priority.LOW).submit());
  }

  static Stream<Arguments> mixes() {
    return Stream.of(
        Arguments.of(1, false, Overflow.block()),
        Arguments.of(2, false, Overflow.abort()),
        Arguments.of(3, false, Overflow.callerRuns()),
        Arguments.of(4, false, Overflow.discardOldest()),
        Arguments.of(5, false, Overflow.discard()),
        Arguments.of(6, true, Overflow.block()));
  }

  @ParameterizedTest
  @MethodSource("mixes")
  void randomMixKeepsKeyOrderAndEndsEveryFuture(
      int seed, boolean onScheduler, RejectedExecutionHandler policy) throws Exception {
    ThreadPoolBuilder builder = onScheduler ? Scheduler.builder("test") : builder();
    ThreadPool pool =
        pool(builder.threads(1, 4).queueCapacity(32).whenFull(policy).onFailure(failure -> {}));

    List<List<Task<?>>> tasks =
        race(submitter -> () -> submitMix(pool, new Random(seed * SUBMITTERS + submitter)));
    finish(pool);

    List<Task<?>> all = tasks.stream().flatMap(List::stream).toList();
    // An alarm thread may still be ending a task whose place it has freed.
    waitUntil(() -> all.stream().allMatch(Task::isDone));
    assertThat(violations).isEmpty();
    assertThat(all).anyMatch(task -> task.status() == Task.Status.SUCCEEDED);
  }

  private List<Task<?>> submitMix(ThreadPool pool, Random dice) {
    List<AuditedKey> keys = Stream.generate(AuditedKey::new).limit(3).toList();
    List<Task<?>> tasks = new ArrayList<>();
    for (int number = 0; number < 2_000; number++) {
      AuditedKey key = keys.get(dice.nextInt(keys.size()));
      Task<?> task = trySubmit(withRandomOptions(pool.task(key.body(number, dice)).key(key), dice));
      if (task == null || task.isCancelled()) {
        pool.tasksOf(key).resume();
        LockSupport.parkNanos(10_000);
        continue;
      }
      tasks.add(task);
      if (dice.nextInt(8) == 0) {
        int recent = tasks.size() - 1 - dice.nextInt(Math.min(tasks.size(), 10));
        tasks.get(recent).cancel(dice.nextBoolean());
      } else if (dice.nextInt(200) == 0) {
        pool.tasksOf(key).cancel();
      }
    }
    return tasks;
  }

  private static TaskBuilder<?> withRandomOptions(TaskBuilder<?> task, Random dice) {
    task.priority(Priority.values()[dice.nextInt(3)]);
    if (dice.nextInt(4) == 0) {
      task.timeout(Duration.ofNanos(1 + dice.nextInt(2_000_000)));
    }
    if (dice.nextInt(4) == 0) {
      task.runTimeout(Duration.ofNanos(1 + dice.nextInt(100_000)));
    }
    if (dice.nextBoolean()) {
      Duration delay = Duration.ofNanos(dice.nextInt(4) == 0 ? 100_000 : 0);
      task.retry(Retry.attempts(3).backOff(delay, delay));
    }
    return dice.nextInt(50) == 0 ? task.haltKeyOnFailure() : task;
  }

  /** A key that notices when its tasks overlap or overtake one another. */
  private final class AuditedKey {
    private final AtomicInteger inside = new AtomicInteger();
    private int lowestAllowed;

    Callable<Void> body(int number, Random dice) {
      AtomicInteger failuresLeft = new AtomicInteger(dice.nextInt(4) == 0 ? dice.nextInt(4) : 0);
      long nanos = dice.nextInt(10) == 0 ? dice.nextInt(300_000) : 0;
      return () -> {
        if (inside.incrementAndGet() > 1) {
          violations.add(number + " ran beside another task of its key");
        }
        if (number < lowestAllowed) {
          violations.add(number + " ran when its key was at " + lowestAllowed);
        }
        lowestAllowed = number;
        LockSupport.parkNanos(nanos);
        inside.decrementAndGet();
        if (failuresLeft.getAndDecrement() > 0) {
          throw new IOException();
        }
        return null;
      };
    }
  }

  /** Returns null if the task is refused. */
  private static Task<?> trySubmit(TaskBuilder<?> task) {
    try {
      return task.submit();
    } catch (RejectedExecutionException refused) {
      return null;
    }
  }

  private <T> List<T> race(IntFunction<Callable<T>> submitters) throws Exception {
    CyclicBarrier start = new CyclicBarrier(SUBMITTERS);
    List<Caller<T>> callers =
        IntStream.range(0, SUBMITTERS)
            .mapToObj(submitters)
            .map(submitter ->
                inBackground(() -> {
                  start.await();
                  return submitter.call();
                }))
            .toList();
    List<T> results = new ArrayList<>();
    for (Caller<T> caller : callers) {
      results.add(caller.result());
    }
    return results;
  }
}
