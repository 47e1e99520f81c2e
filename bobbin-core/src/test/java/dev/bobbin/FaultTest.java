package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Tasks that throw, and threads that will not start. */
@ParameterizedClass
@EnumSource(
    value = PoolFixture.Kind.class,
    names = {"USER_QUEUE", "OWN_QUEUE"})
class FaultTest extends PoolFixture {
  @Parameter Kind kind;

  private final Error noThreads = new OutOfMemoryError("unable to create native thread");
  private final ThreadFactory unstartable =
      body ->
          new Thread(body) {
            @Override
            public void start() {
              throw noThreads;
            }
          };

  @Test
  void workerSurvivesATaskThatThrows() throws Exception {
    ThreadPoolExecutor pool = pool(kind, 1, 1, 5);
    Error failure = new StackOverflowError();

    pool.execute(() -> {
      throw failure;
    });

    assertThat(pool.submit(Thread::currentThread).get()).isSameAs(threads.get(0));
    expectUncaught(failure);
  }

  @Test
  void failureIsLoggedIfTheUncaughtHandlerThrows() throws Exception {
    ThreadPoolExecutor pool = pool(kind, 1, 1, 5);
    pool.prestartCoreThread();
    threads.get(0).setUncaughtExceptionHandler((thread, thrown) -> Integer.parseInt("broken"));
    RuntimeException failure = new IllegalStateException();

    pool.execute(throwing(failure));

    assertThat(pool.submit(() -> 1).get()).isEqualTo(1);
    assertThat(timesLogged(failure)).isEqualTo(1);
  }

  @Test
  void withNoThreadTheTaskIsRefusedAndThePoolRecovers() throws Exception {
    ThreadPoolExecutor pool = pool(kind, 0, 2, 5);
    AtomicBoolean ran = new AtomicBoolean();

    pool.setThreadFactory(unstartable);
    assertThatThrownBy(() -> pool.execute(() -> ran.set(true)))
        .isInstanceOf(RejectedExecutionException.class)
        .hasCause(noThreads);
    pool.setThreadFactory(body -> null);
    assertThatThrownBy(() -> pool.execute(() -> ran.set(true)))
        .hasMessageContaining("the thread factory returned null");

    pool.setThreadFactory(factory);
    assertThat(pool.submit(() -> 1).get()).isEqualTo(1);
    assertThat(ran).isFalse();
  }

  @Test
  void liveWorkersCarryOnWhileNoThreadStarts() throws Exception {
    ThreadPoolExecutor pool = pool(kind, 3, 3, 5);
    occupy(pool, 1);
    pool.setThreadFactory(unstartable);

    IntStream.range(0, 3).forEach(i -> pool.execute(NOTHING));

    assertThat(pool.getPoolSize()).isEqualTo(1);
    assertThat(timesLogged(noThreads)).isEqualTo(1);
    finish(pool);
    assertThat(pool.getCompletedTaskCount()).isEqualTo(4);
  }

  @Test
  void taskThatCountedOnAnotherSubmittersFailedStartStillRuns() throws Exception {
    ThreadPoolExecutor pool = pool(kind, 1, 1, 5);
    pool.setThreadFactory(stalling(unstartable));
    Caller<?> unlucky = waiting(() -> pool.submit(NOTHING));
    pool.setThreadFactory(factory);
    Caller<Integer> second = waiting(() -> pool.submit(() -> 2).get());

    release();

    assertThat(second.result()).isEqualTo(2);
    // The first is refused, or saved by the second's thread. Either way the pool must end cleanly.
    waitUntil(unlucky.outcome()::isDone);
  }

  @Test
  void submitterIsNotHeldForEverByAnothersThreadFactory() throws Exception {
    ThreadPoolExecutor pool = pool(kind, 1, 1, 5);
    pool.setThreadFactory(stalling(unstartable));
    waiting(() -> pool.submit(NOTHING));
    pool.setThreadFactory(factory);

    Future<Integer> accepted = pool.submit(() -> 2);

    release();
    assertThat(accepted.get()).isEqualTo(2);
  }

  @Test
  void racingSubmittersAreAllRefusedWhileNoThreadStarts() throws Exception {
    ThreadPoolExecutor pool = pool(kind, 1, 1, 100);
    pool.setThreadFactory(body -> null);
    Callable<Long> accepted =
        () ->
            IntStream.range(0, 10_000)
                .filter(i -> catchThrowable(() -> pool.submit(NOTHING)) == null)
                .count();

    for (Caller<Long> caller : Stream.generate(() -> inBackground(accepted)).limit(6).toList()) {
      assertThat(caller.result()).isZero();
    }
  }

  @Test
  void shutdownDoesNotWaitForTheThreadFactory() throws Exception {
    ThreadPoolExecutor pool = pool(kind, 1, 1, 5);
    pool.setThreadFactory(stalling(factory));
    Caller<Integer> submitter = waiting(() -> pool.submit(() -> 1).get());

    pool.shutdown();

    assertThat(pool.isTerminated()).isFalse();
    release();
    assertThat(submitter.result()).isEqualTo(1);
  }

  @Test
  void startThatThrowsAfterStartingNeverBothRunsAndRefuses() throws Exception {
    for (int round = 0; round < 200; round++) {
      ThreadPoolExecutor pool = pool(kind, 1, 1, 5);
      pool.setThreadFactory(body ->
          watched(
              new Thread(body) {
                @Override
                public void start() {
                  super.start();
                  throw noThreads;
                }
              }));
      AtomicInteger outcomes = new AtomicInteger();
      if (catchThrowable(() -> pool.execute(outcomes::incrementAndGet)) != null) {
        outcomes.incrementAndGet();
      }
      finish(pool);
      threads.get(round).join();
      assertThat(outcomes).hasValue(1);
    }
  }

  private ThreadFactory stalling(ThreadFactory delegate) {
    return body -> {
      blocker().run();
      return delegate.newThread(body);
    };
  }
}
