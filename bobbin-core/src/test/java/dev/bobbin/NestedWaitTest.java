package dev.bobbin;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class NestedWaitTest extends PoolFixture {
  private static final Duration DAY = Duration.ofDays(1);

  /** The ways for a task to have a child compute 1, and wait for that with no time limit. */
  enum Wait {
    GET,
    INVOKE_ALL,
    MAP,
    KEYED;

    int forChild(ThreadPool pool) throws Exception {
      Callable<Integer> child = () -> 1;
      return switch (this) {
        case GET -> pool.submit(child).get();
        case INVOKE_ALL -> pool.invokeAll(List.of(child)).get(0).get();
        case MAP -> pool.map(List.of(1), item -> item).iterator().next();
        case KEYED -> pool.task(child).key("k").submit().get();
      };
    }
  }

  @ParameterizedTest
  @EnumSource
  void whenEveryWorkerWaitsForAChildOnlyTheLastWaitFails(Wait wait) throws Exception {
    assertOneWaitFails(pool(builder().threads(2)), wait);
  }

  @ParameterizedTest
  @EnumSource(names = {"GET", "INVOKE_ALL"})
  void deadlockIsFoundOnAUsersQueueAndOnAScheduler(Wait wait) throws Exception {
    assertOneWaitFails((ThreadPool) pool(Kind.USER_QUEUE, 2, 2, 10), wait);
    assertOneWaitFails(audited(new Scheduler(2, factory)), wait);
  }

  @ParameterizedTest
  @EnumSource
  void helpingWorkerRunsTheChildItself(Wait wait) throws Exception {
    for (ThreadPoolBuilder builder : List.of(builder(), Scheduler.builder("test"))) {
      ThreadPool pool = pool(builder.threads(1).helpWhileWaiting());
      assertThat(pool.submit(() -> wait.forChild(pool)).get()).isOne();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"OWN_QUEUE", "USER_QUEUE"})
  void poolThatCanStillGrowAddsAThread(Kind kind) throws Exception {
    ThreadPool pool = (ThreadPool) pool(kind, 1, 2, 10);
    assertThat(pool.submit(() -> Wait.GET.forChild(pool)).get()).isOne();
  }

  @Test
  void waitWithATimeLimitIsNoDeadlock() {
    ThreadPool pool = pool(builder().threads(1));
    Duration moment = Duration.ofMillis(20);
    Future<?> timedGet = pool.submit(() -> pool.submit(NOTHING).get(20, MILLISECONDS));
    Future<?> timedChild = pool.submit(() -> pool.task(NOTHING).timeout(moment).submit().get());

    assertThatThrownBy(timedGet::get).hasRootCauseInstanceOf(TimeoutException.class);
    assertThatThrownBy(timedChild::get).hasRootCauseInstanceOf(TimeoutException.class);
  }

  @Test
  void waitIsNoDeadlockWhileAnotherWorkerCanComeFree() throws Exception {
    ThreadPool pool = pool(builder().threads(2));
    occupy(pool, 1);
    Future<Integer> parent = parked(pool, () -> Wait.GET.forChild(pool));

    release();

    assertThat(parent.get()).isOne();
  }

  @Test
  void waitForAnotherPoolIsNoDeadlock() throws Exception {
    ThreadPool other = pool(builder().threads(1));
    occupy(other, 1);
    Future<Integer> parent = parked(pool(builder().threads(1)), () -> Wait.GET.forChild(other));

    release();

    assertThat(parent.get()).isOne();
  }

  @Test
  void busyPoolWithOneThreadToSpareRaisesNoAlarm() throws Exception {
    ThreadPool pool = pool(builder().threads(3));
    Callable<Integer> parent =
        () -> {
          int sum = 0;
          for (int i = 0; i < 400; i++) {
            sum += Wait.values()[i % Wait.values().length].forChild(pool);
          }
          return sum;
        };

    for (Future<Integer> sum : pool.invokeAll(List.of(parent, parent))) {
      assertThat(sum.get()).isEqualTo(400);
    }
  }

  @Test
  void deadlockThatAShrinkBringsAboutIsFound() {
    ThreadPool pool = pool(builder().threads(2));
    occupy(pool, 1);
    Future<Integer> parent = parked(pool, () -> Wait.GET.forChild(pool));

    pool.resize(1, 1);
    release();

    assertThatThrownBy(parent::get).hasMessageContaining("is deadlocked");
  }

  @Test
  void waitForALaterTaskOfTheSameKeyFailsEvenWithHelp() {
    ThreadPool pool = pool(builder().threads(2).helpWhileWaiting());
    Task<Integer> parent = pool.task(() -> Wait.KEYED.forChild(pool)).key("k").submit();

    assertThatThrownBy(parent::get).hasMessageContainingAll("is deadlocked", "its own key");
  }

  static Stream<Overflow> policiesThatLoseNothing() {
    return Stream.of(Overflow.block(), Overflow.callerRuns(), Overflow.grow());
  }

  @ParameterizedTest
  @MethodSource("policiesThatLoseNothing")
  void fibonacciCompletesOnTwoThreadsAndATinyQueue(Overflow policy) throws Exception {
    for (int capacity : List.of(0, 2)) {
      ThreadPool pool = pool(helping().threads(2).queueCapacity(capacity).whenFull(policy));
      assertThat(pool.submit(() -> fibonacci(pool, 10)).get()).isEqualTo(55);
    }
  }

  @Test
  void helpedTasksFreeTheirPlaceInTheQueue() throws Exception {
    ThreadPool pool = pool(helping().threads(2).queueCapacity(300));
    assertThat(pool.submit(() -> fibonacci(pool, 18)).get()).isEqualTo(2_584);
  }

  @Test
  void taskOfAHelpingPoolFreesItsPlaceWhenCancelledOrRunByHand() {
    ThreadPool pool = pool(helping().threads(1).queueCapacity(1));
    occupy(pool, 1);

    pool.submit(NOTHING).cancel(false);
    ((Runnable) pool.submit(NOTHING)).run();

    assertThat(fill(pool)).isOne();
  }

  @Test
  void mapInsideAMapCompletesWithHelp() {
    ThreadPool pool = pool(helping().threads(2).queueCapacity(2).whenFull(Overflow.block()));
    List<Integer> items = Collections.nCopies(30, 1);

    Results<Long> counts =
        pool.map(items, outer -> pool.map(items, inner -> inner).stream().count());

    assertThat(counts.stream()).hasSize(30).containsOnly(30L);
  }

  @Test
  void waitForATimerIsADeadlockOnceItIsDueUnlessTheWorkerHelps() throws Exception {
    Scheduler plain = audited(new Scheduler(1, factory));
    Scheduler helps = audited(Scheduler.builder("test").threads(1).helpWhileWaiting().build());
    Duration soon = Duration.ofMillis(5);

    assertThatThrownBy(plain.submit(() -> plain.schedule(() -> 1, soon).get())::get)
        .hasMessageContaining("is deadlocked");
    assertThat(helps.submit(() -> helps.schedule(() -> 1, soon).get()).get()).isOne();
  }

  @Test
  void helpingKeepsKeyOrder() throws Exception {
    ThreadPool pool = pool(helping());
    List<Integer> order = new CopyOnWriteArrayList<>();

    pool.submit(
            () -> {
              pool.task(() -> order.add(1)).key("k").submit();
              return pool.task(() -> order.add(2)).key("k").submit().get();
            })
        .get();

    assertThat(order).containsExactly(1, 2);
  }

  @Test
  void helpedChildIsRetriedAfterItsBackOff() throws Exception {
    ThreadPool pool = pool(helping());
    AtomicInteger divisor = new AtomicInteger();
    Retry twice = Retry.attempts(2).backOff(Duration.ofMillis(2), DAY);
    TaskBuilder<Integer> child = pool.task(() -> 1 / divisor.getAndIncrement()).retry(twice);

    assertThat(pool.submit(() -> child.submit().get()).get()).isOne();
  }

  @Test
  void helpedChildsInterruptAndContextDoNotReachTheParent() throws Exception {
    ThreadLocal<String> user = new ThreadLocal<>();
    ThreadPool pool = pool(helping().context(TaskContext.of(user)));
    TaskBuilder<Void> child = pool.task(blocker()).runTimeout(Duration.ofMillis(1));
    Future<?> parent =
        pool.submit(() -> {
          user.set("child");
          Task<?> task = child.submit();
          user.set("parent");
          assertThatThrownBy(task::get).hasCauseInstanceOf(TimeoutException.class);
          assertThat(Thread.interrupted()).isFalse();
          assertThat(user.get()).isEqualTo("parent");
        });

    parent.get();
  }

  @Test
  void cancelOfTheParentDoesNotInterruptTheHelpedChild() throws Exception {
    ThreadPool pool = pool(helping());
    CompletableFuture<Boolean> childInterrupted = new CompletableFuture<>();
    Runnable child =
        () -> {
          blocker().run();
          childInterrupted.complete(Thread.interrupted());
        };
    Future<?> parent = pool.submit(() -> pool.submit(child).get());
    waitUntil(() -> blocked.get() == 1);

    parent.cancel(true);
    release();

    assertThat(childInterrupted.get()).isFalse();
  }

  private void assertOneWaitFails(ThreadPool pool, Wait wait) throws Exception {
    CyclicBarrier bothRun = new CyclicBarrier(2);
    Callable<Object> parent =
        () -> {
          bothRun.await();
          try {
            return wait.forChild(pool);
          } catch (IllegalStateException deadlock) {
            return deadlock.getMessage();
          }
        };

    List<Future<Object>> parents = pool.invokeAll(List.of(parent, parent));

    assertThat(List.of(parents.get(0).get(), parents.get(1).get()))
        .containsOnlyOnce(1)
        .anySatisfy(outcome ->
            assertThat(outcome.toString())
                .contains(pool.name(), "is deadlocked", "2 threads", "helpWhileWaiting()"));
  }

  /** Submits a task that is expected to wait, and returns once it does or has ended. */
  private Future<Integer> parked(ThreadPool pool, Callable<Integer> body) {
    CompletableFuture<Thread> runner = new CompletableFuture<>();
    Future<Integer> task =
        pool.submit(() -> {
          runner.complete(Thread.currentThread());
          return body.call();
        });
    waitUntil(() -> isParked(runner.get()));
    return task;
  }

  private static int fibonacci(ThreadPool pool, int index) throws Exception {
    if (index < 2) {
      return index;
    }
    Future<Integer> first = pool.submit(() -> fibonacci(pool, index - 1));
    Future<Integer> second = pool.submit(() -> fibonacci(pool, index - 2));
    return first.get() + second.get();
  }

  private ThreadPoolBuilder helping() {
    return builder().threads(1).helpWhileWaiting();
  }

  @Test
  void cancellingAHelpedTaskOfACompletionServiceInterruptsThatTaskAlone() throws Exception {
    ThreadPool pool = pool(builder().threads(1).helpWhileWaiting());
    CompletableFuture<Future<?>> inner = new CompletableFuture<>();
    Future<Boolean> outerWasInterrupted =
        pool.submit(() -> {
          inner.complete(new ExecutorCompletionService<>(pool).submit(blocker(), null));
          assertThatThrownBy(inner.get()::get).isInstanceOf(CancellationException.class);
          return Thread.interrupted();
        });
    waitUntil(() -> blocked.get() == 1);

    inner.get().cancel(true);

    assertThat(outerWasInterrupted.get()).isFalse();
  }
}
