package dev.bobbin;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A stranger interrupts and unparks the pool's threads, and unparks those who wait on the pool. */
class StraySignalTest extends PoolFixture {
  private final List<Thread> unparked = new CopyOnWriteArrayList<>();
  private final Thread stranger = new Thread(this::disturb);

  @BeforeEach
  void startDisturbing() {
    stranger.start();
  }

  @AfterEach
  void stopDisturbing() throws InterruptedException {
    stranger.interrupt();
    stranger.join();
  }

  @ParameterizedTest
  @EnumSource(names = {"USER_QUEUE", "OWN_QUEUE"})
  void everyTaskRunsAndNoWaitEndsEarly(Kind kind) throws Exception {
    ThreadPoolExecutor pool = pool(kind, 2, 2, 1);
    pool.setRejectedExecutionHandler(Overflow.block());
    unparked.add(Thread.currentThread());

    for (int round = 0; round < 300; round++) {
      List<Future<Integer>> burst =
          IntStream.range(0, 8).mapToObj(number -> pool.submit(() -> number)).toList();
      for (int number = 0; number < burst.size(); number++) {
        assertThat(burst.get(number).get()).isEqualTo(number);
      }
    }

    assertThat(threads).as("no worker was lost").hasSize(2).allMatch(Thread::isAlive);
  }

  @Test
  void everyTimerFiresAndNoneEarly() throws Exception {
    Scheduler scheduler = audited(Scheduler.builder("stray").threadFactory(factory).build());
    scheduler.schedule(NOTHING, 1, MICROSECONDS).get();
    Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals("stray-timer"))
        .forEach(threads::add);

    for (int micros = 0; micros < 1_000; micros += 5) {
      long earliest = System.nanoTime() + MICROSECONDS.toNanos(micros);
      long fired = scheduler.schedule(System::nanoTime, micros, MICROSECONDS).get();
      assertThat(fired - earliest).isNotNegative();
    }
  }

  private void disturb() {
    while (!Thread.interrupted()) {
      threads.forEach(Thread::interrupt);
      LockSupport.parkNanos(10_000);
      threads.forEach(LockSupport::unpark);
      unparked.forEach(LockSupport::unpark);
      LockSupport.parkNanos(10_000);
    }
  }
}
