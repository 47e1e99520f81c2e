package dev.bobbin;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A worker that waits for its pool's task other than by {@code get} fares as it would there. */
class IndirectWaitTest extends TaskOptionsFixture {
  enum Wait {
    INVOKE_ANY,
    JOIN,
    GET;

    String on(ThreadPool pool) throws Exception {
      Callable<String> inner = () -> "inner";
      return switch (this) {
        case INVOKE_ANY -> pool.invokeAny(List.of(Wait::fail, inner, inner));
        case JOIN -> pool.task(inner).submit().toCompletableFuture().join();
        case GET -> pool.task(inner).submit().toCompletableFuture().get();
      };
    }

    private static String fail() throws IOException {
      throw new IOException("planned");
    }
  }

  @ParameterizedTest
  @EnumSource
  void onlyWorkerIsToldOfTheDeadlock(Wait wait) {
    for (Kind kind : List.of(Kind.OWN_QUEUE, Kind.USER_QUEUE)) {
      ThreadPool pool = (ThreadPool) pool(kind, 1, 1, 10);

      assertFailureOf(pool.submit(() -> wait.on(pool)))
          .isInstanceOf(IllegalStateException.class)
          .hasMessageContaining("is deadlocked");
    }
  }

  @ParameterizedTest
  @EnumSource
  void poolGrowsIfItMay(Wait wait) throws Exception {
    ThreadPool pool = (ThreadPool) pool(Kind.OWN_QUEUE, 1, 2, 10);

    assertThat(resultOf(pool.submit(() -> wait.on(pool)))).isEqualTo("inner");
    assertThat(pool.getLargestPoolSize()).isEqualTo(2);
  }

  @ParameterizedTest
  @EnumSource
  void workerHelpsIfItMay(Wait wait) throws Exception {
    ThreadPool pool = pool(builder().threads(1).helpWhileWaiting());

    assertThat(resultOf(pool.submit(() -> wait.on(pool)))).isEqualTo("inner");
  }

  @ParameterizedTest
  @EnumSource
  void noDeadlockIsSeenWhereAThreadIsFree(Wait wait) throws Exception {
    ThreadPool pool = pool(builder().threads(2));

    for (int i = 0; i < 1_000; i++) {
      assertThat(resultOf(pool.submit(() -> wait.on(pool)))).isEqualTo("inner");
    }
  }

  @Test
  void helperIsCalledOutOfACandidateThatHasLost() throws Exception {
    ThreadPool pool = pool(builder().threads(2).helpWhileWaiting());
    CountDownLatch helping = new CountDownLatch(1);
    pool.execute(() -> pass(helping));
    Callable<String> endless =
        () -> {
          helping.countDown();
          new CountDownLatch(1).await();
          return "never";
        };

    Future<String> outer =
        pool.submit(() -> pool.invokeAny(List.of(endless, () -> "won")) + Thread.interrupted());

    assertThat(resultOf(outer)).isEqualTo("wonfalse");
  }

  @Test
  void joinOfALaterTaskOfOnesOwnKeyFails() {
    ThreadPool pool = pool(builder().threads(2));
    Callable<String> outer =
        () -> named(pool, "inner").key(1).submit().toCompletableFuture().join();

    assertFailureOf(pool.task(outer).key(1).submit()).hasMessageContaining("its own key");
  }

  @Test
  void joinWithATimeLimitIsNoDeadlock() throws Exception {
    ThreadPool pool = pool(builder().threads(1));
    Callable<CompletableFuture<String>> inner =
        () -> named(pool, "inner").submit().toCompletableFuture();

    assertFailureOf(pool.submit(() -> inner.call().orTimeout(20, MILLISECONDS).join()))
        .hasCauseInstanceOf(TimeoutException.class);
    assertThat(
            resultOf(
                pool.submit(() -> inner.call().completeOnTimeout("late", 20, MILLISECONDS).join())))
        .isEqualTo("late");
  }

  @Test
  void joinOutlastsAnInterruptAndEndsWhenAnotherThreadCompletesTheStage() throws Exception {
    ThreadPool pool = pool(builder().threads(2));
    CompletableFuture<String> stage = stubborn(pool, "slow").submit().toCompletableFuture();
    awaitStarts(1);
    Future<String> joiner =
        pool.submit(() -> {
          Thread.currentThread().interrupt();
          return stage.join() + Thread.interrupted();
        });
    waitUntil(() -> stage.getNumberOfDependents() > 0);

    stage.complete("by hand, ");

    assertThat(resultOf(joiner)).isEqualTo("by hand, true");
  }

  @Test
  void diagnosisSaysThatPlainJoinsLookDeadlocked() {
    ThreadPool pool = pool(builder().threads(2));
    CompletableFuture<Void> stage = new CompletableFuture<>();
    try {
      pool.execute(stage::join);
      pool.submit(() -> List.of(stage).stream().map(CompletableFuture::join).toList());
      waitUntil(() -> pool.diagnose().matches("all 2 threads .*blocked.*; no task waits"));

      pool.execute(() -> stage.complete(null));

      waitUntil(() -> pool.diagnose().contains("1 task waits; it looks deadlocked"));
    } finally {
      stage.complete(null);
    }
  }

  @Test
  void diagnosisSeesNoDeadlockWhileOneThreadIsBlockedOnSomethingElse() {
    ThreadPool pool = pool(builder().threads(2));
    CompletableFuture<Void> stage = new CompletableFuture<>();
    pool.execute(stage::join);
    occupy(pool, 1);
    pool.execute(() -> stage.complete(null));

    waitUntil(() ->
        stage.getNumberOfDependents() == 1 && threads.stream().allMatch(PoolFixture::isParked));

    assertThat(pool.diagnose()).endsWith("1 task waits");
  }
}
