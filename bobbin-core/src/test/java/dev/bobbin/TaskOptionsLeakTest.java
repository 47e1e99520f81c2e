package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Keys, timeouts and retries keep no memory and no thread once their tasks have ended. */
class TaskOptionsLeakTest extends TaskOptionsFixture {
  private static final int MILLION = 1_000_000;

  /** Half of what a million empty slots would take. */
  private static final long SLACK_BYTES = 2L * MILLION;

  @Test
  void millionIdleKeysHoldNoMemory() throws Exception {
    ThreadPool pool = pool(builder().threads(1).whenFull(Overflow.block()));
    long before = heapInUse();

    for (int key = 0; key < MILLION; key++) {
      pool.task(NOTHING).key(key).submit();
    }

    assertThat(pool.awaitIdle(HOUR)).isTrue();
    waitUntil(() -> heapInUse() - before < SLACK_BYTES);
  }

  @Test
  void millionCancelledTasksBehindABlockedWorkerHoldNoMemory() {
    ThreadPool pool = busy(builder().threads(1).queueCapacity(2));
    pool.task(NOTHING).key("held").submit();
    List<TaskBuilder<?>> kinds =
        List.of(
            pool.task(NOTHING).key("held"),
            pool.task(NOTHING).timeout(HOUR),
            pool.task(NOTHING).retry(atOnce(2)).priority(Priority.LOW));
    long before = heapInUse();

    for (int i = 0; i < MILLION; i++) {
      kinds.get(i % kinds.size()).submit().cancel(false);
    }

    waitUntil(() -> heapInUse() - before < SLACK_BYTES);
  }

  @Test
  void millionTimedOutTasksBehindABlockedWorkerHoldNoMemory() {
    int batch = 20_000;
    ThreadPool pool = busy(onManualTime().threads(1).queueCapacity(batch).onFailure(late -> {}));
    TaskBuilder<?> task = pool.task(NOTHING).timeout(SECOND);
    long before = heapInUse();

    for (int submitted = 1; submitted <= MILLION; submitted++) {
      task.submit();
      if (submitted % batch == 0) {
        time.advance(SECOND);
        waitUntil(() -> pool.getQueue().isEmpty());
      }
    }

    waitUntil(() -> heapInUse() - before < SLACK_BYTES);
  }

  @Test
  void endedTaskLetsGoOfItsBodyThoughItsFutureIsKept() {
    ThreadPool pool = pool(onManualTime().threads(1));
    List<Task<?>> kept = new ArrayList<>();
    Consumer<Runnable> submit =
        body -> kept.add(pool.task(body).key("key").timeout(HOUR).retry(atOnce(2)).submit());

    waitUntilCollected(handOver(submit));
    occupy(pool, 1);
    waitUntilCollected(handOver(submit.andThen(body -> kept.get(1).cancel(false))));
    waitUntilCollected(handOver(submit.andThen(body -> time.advance(HOUR))));

    assertThat(kept)
        .extracting(Task::status)
        .containsExactly(Task.Status.SUCCEEDED, Task.Status.CANCELLED, Task.Status.FAILED);
  }

  @Test
  void alarmsDoNotKeepTheResultOfATaskThatEndedInTime() {
    ThreadPool pool = pool(builder());
    waitUntilCollected(
        handOver(result -> pool.task(() -> result).timeout(HOUR).runTimeout(HOUR).submit()));
  }

  @Test
  void alarmThreadsStartOnDemandAndEndWithThePool() throws Exception {
    ThreadPool pool = pool(ThreadPool.builder("alarmed").threads(1));
    resultOf(pool.task(NOTHING).key("key").priority(Priority.HIGH).submit());
    assertThat(threadsNamed("alarmed-alarm")).isEmpty();
    backingOff(pool, failing(pool, "flaky", 1).timeout(HOUR)).cancel(false);
    assertThat(threadsNamed("alarmed-alarm")).isNotEmpty().allMatch(Thread::isDaemon);

    finish(pool);

    waitUntil(() -> threadsNamed("alarmed").isEmpty());
  }

  @Test
  void alarmThreadsEndAfterAStopThatCutsTasksShort() throws Exception {
    ThreadPool pool = pool(ThreadPool.builder("stopped").threads(1));
    backingOff(pool, failing(pool, "flaky", 1));
    hanging(pool, "running").timeout(HOUR).runTimeout(HOUR).submit();
    named(pool, "queued").timeout(HOUR).submit();
    awaitStarts(2);

    pool.stop(INSTANT);

    waitUntil(() -> threadsNamed("stopped").isEmpty());
  }

  private static List<Thread> threadsNamed(String prefix) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith(prefix))
        .toList();
  }

  private static long heapInUse() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  private static Reference<Runnable> handOver(Consumer<Runnable> taker) {
    Runnable body = new AtomicInteger()::incrementAndGet;
    taker.accept(body);
    return new WeakReference<>(body);
  }
}
