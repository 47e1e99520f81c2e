package dev.bobbin;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor.CallerRunsPolicy;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** What {@code invokeAny} does beyond {@link JdkContractTest}. */
class InvokeAnyTest extends PoolFixture {
  private final RuntimeException failure = new IllegalStateException("planned");
  private final Callable<Object> failing = Executors.callable(throwing(failure));

  @Test
  void candidatesAfterASuccessGetNoFuture() throws Exception {
    AtomicInteger made = new AtomicInteger();
    ThreadPool pool =
        new ThreadPool(
            1, 1, 1, SECONDS, new SynchronousQueue<>(), factory, new CallerRunsPolicy()) {
          @Override
          protected <T> RunnableFuture<T> newTaskFor(Callable<T> body) {
            made.incrementAndGet();
            return super.newTaskFor(body);
          }
        };
    occupy(audited(pool), 1);

    assertThat(pool.<Integer>invokeAny(Collections.nCopies(1_000, () -> 1))).isOne();
    assertThat(made).hasValue(1);
  }

  @Test
  void nullCandidateIsRefusedBeforeAnyIsSubmitted() {
    ThreadPool pool = pool(builder());

    assertThatNullPointerException()
        .isThrownBy(() -> pool.<Integer>invokeAny(Arrays.asList(() -> 1, null)))
        .withMessage("task is null");
    assertThat(pool.getTaskCount()).isZero();
  }

  @Test
  void failureBeforeTheSuccessIsNotLogged() throws Exception {
    ThreadPool pool = pool(builder().threads(1));

    assertThat(pool.invokeAny(List.of(failing, () -> "won"))).isEqualTo("won");
    finish(pool);

    assertThat(timesLogged(failure)).isZero();
  }

  @Test
  void subclassesOwnFuturesTakePart() throws Exception {
    ThreadPool pool =
        new ThreadPool(1, 1, 1, SECONDS, new LinkedBlockingQueue<>(), factory) {
          @Override
          protected <T> RunnableFuture<T> newTaskFor(Callable<T> body) {
            return new FutureTask<>(body) {
              @Override
              public T get() throws InterruptedException, ExecutionException {
                if (Thread.interrupted()) {
                  throw new InterruptedException("even though it may be done");
                }
                return super.get();
              }
            };
          }
        };

    Callable<Object> interruptedAndFailing =
        () -> {
          Thread.currentThread().interrupt();
          throw failure;
        };

    assertThat(audited(pool).invokeAny(List.of(interruptedAndFailing, () -> "won")))
        .isEqualTo("won");
  }
}
