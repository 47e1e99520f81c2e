package dev.bobbin;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No task waits beside an idle thread, tasks go in order, and idle is free. */
class DispatchTest extends PoolFixture {
  @ParameterizedTest
  @ValueSource(ints = {2, 7, 100})
  void asManyTasksAsThreadsMeetAtABarrierAfterAFlood(int count) throws Exception {
    ThreadPool pool = pool(builder().threads(count));
    CyclicBarrier barrier = new CyclicBarrier(count + 1);
    Random random = new Random(count);
    for (int round = 0; round < 200; round++) {
      for (int i = random.nextInt(5_000); i > 0; i--) {
        pool.execute(NOTHING);
      }
      for (int i = 0; i < count; i++) {
        pool.submit(() -> barrier.await(30, SECONDS));
      }
      barrier.await(30, SECONDS);
    }
    assertThat(barrier.isBroken()).isFalse();
  }

  @Test
  void taskCanWaitForItsChild() throws Exception {
    ThreadPool pool = pool(builder().threads(2));
    for (int i = 0; i < 10_000; i++) {
      assertThat(pool.submit(() -> pool.submit(() -> 1).get()).get(30, SECONDS)).isEqualTo(1);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"USER_QUEUE", "OWN_QUEUE"})
  void noTaskIsStrandedByAThreadThatRetires(Kind kind) throws Exception {
    ThreadPoolExecutor pool = pool(kind, 0, 1, 10);
    pool.setThreadFactory(Thread::new);
    pool.setKeepAliveTime(1, NANOSECONDS);
    Random random = new Random(1);
    for (int i = 0; i < 5_000; i++) {
      assertThat(pool.submit(NOTHING, i).get(30, SECONDS)).isEqualTo(i);
      long until = System.nanoTime() + random.nextInt(100_000);
      while (System.nanoTime() < until) {
        Thread.onSpinWait();
      }
    }
  }

  @Test
  void oneThreadRunsTasksInOrderEvenAsItComesAndGoes() throws Exception {
    ThreadPool pool =
        pool(
            builder()
                .threads(0, 1)
                .keepAlive(Duration.ofNanos(1))
                .queueCapacity(700)
                .whenFull(Overflow.block()));
    List<Integer> ran = new ArrayList<>();

    IntStream.range(0, 100_000).forEach(i -> pool.execute(() -> ran.add(i)));

    finish(pool);
    assertThat(ran).hasSize(100_000).isSorted();
  }

  @Test
  void idleThreadsParkWithNoDeadlineDespiteStrayInterrupts() {
    ThreadPool pool = pool(builder().threads(2, 4).neverRetire());
    occupy(pool, 4);
    release();
    IntStream.range(0, 50_000).forEach(i -> pool.execute(NOTHING));
    waitUntil(() -> pool.getActiveCount() == 0);

    threads.forEach(Thread::interrupt);

    waitUntil(() ->
        threads.stream()
            .allMatch(each -> !each.isInterrupted() && each.getState() == Thread.State.WAITING));
    assertThat(pool.getPoolSize()).isEqualTo(4);
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 16})
  void surplusThreadsRetireUnderATrickle(int peak) {
    ThreadPool pool = pool(builder().threads(2, peak).keepAlive(Duration.ofMillis(100)));
    occupy(pool, peak);
    release();

    waitUntil(() -> pool.submit(pool::getPoolSize).get() == 2);

    assertThat(pool.getLargestPoolSize()).isEqualTo(peak);
  }

  @Test
  void virtualThreadsWork() throws Exception {
    ThreadPool pool = pool(builder().threads(0, 5_000).threadFactory(Thread.ofVirtual().factory()));

    occupy(pool, 5_000);
    Future<Thread> runner = pool.submit(Thread::currentThread);
    IntStream.range(0, 50_000).forEach(i -> pool.execute(NOTHING));

    finish(pool);
    assertThat(runner.get().isVirtual()).isTrue();
    assertThat(pool.getCompletedTaskCount()).isEqualTo(55_001);
  }
}
