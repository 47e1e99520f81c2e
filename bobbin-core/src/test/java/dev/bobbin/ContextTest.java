package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ContextTest extends PoolFixture {
  private static final Duration DAY = Duration.ofDays(1);

  private final ThreadLocal<String> user = new ThreadLocal<>();
  private final List<String> seen = new CopyOnWriteArrayList<>();
  private final Runnable look = () -> seen.add(user.get());
  private final RuntimeException failure = new IllegalStateException("broken");
  private final ManualTime time = new ManualTime();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyWayToSubmitCarriesTheContext(boolean onScheduler) throws Exception {
    ThreadPool pool = onScheduler ? scheduler() : pool(carrying());
    Callable<Boolean> call = () -> seen.add(user.get());
    user.set("ann");

    pool.execute(look);
    pool.submit(look);
    pool.submit(call);
    pool.execute(new FutureTask<>(call));
    pool.task(look).submit();
    pool.task(look).key("k").priority(Priority.HIGH).timeout(DAY).submit();
    CompletableFuture.runAsync(look, pool);
    pool.invokeAll(List.of(call));
    pool.invokeAny(List.of(call));
    pool.map(List.of(1), item -> call.call()).forEach(result -> {});

    finish(pool);
    assertThat(seen).hasSize(10).containsOnly("ann");
  }

  @Test
  void eachTaskSeesWhatItsSubmitterHadAtSubmission() throws Exception {
    ThreadPool pool = pool(carrying());
    occupy(pool, 1);
    TaskBuilder<Void> described = pool.task(look).key("k");
    for (String name : Arrays.asList("ann", null, "bob")) {
      user.set(name);
      described.submit();
    }
    user.set("eve");

    finish(pool);
    assertThat(seen).containsExactly("ann", null, "bob");
  }

  @Test
  void workerGetsItsOwnContextBackEvenAfterAFailure() throws Exception {
    ThreadPool pool = pool(carrying().threadFactory(this::threadThatLooksAtItsEnd));
    user.set("ann");
    pool.execute(() -> user.set("changed"));
    pool.execute(throwing(failure));

    finish(pool);
    expectUncaught(failure);
    waitUntil(() -> !seen.isEmpty());
    assertThat(seen).containsExactly("worker");
  }

  static Stream<RejectedExecutionHandler> callerRunsPolicies() {
    return Stream.of(Overflow.callerRuns(), new ThreadPoolExecutor.CallerRunsPolicy());
  }

  @ParameterizedTest
  @MethodSource("callerRunsPolicies")
  void callerThatRunsATaskKeepsItsOwnContext(RejectedExecutionHandler policy) {
    ThreadPool pool = pool(carrying().queueCapacity(0).whenFull(policy));
    occupy(pool, 1);
    Runnable meddler =
        () -> {
          look.run();
          user.remove();
        };
    user.set("ann");

    pool.execute(meddler);
    pool.submit(meddler);
    pool.task(meddler).timeout(DAY).submit();

    assertThat(seen).containsExactly("ann", "ann", "ann");
    assertThat(user.get()).isEqualTo("ann");
  }

  static Stream<Overflow> admittingPolicies() {
    return Stream.of(Overflow.block(), Overflow.grow(), Overflow.discardOldest());
  }

  @ParameterizedTest
  @MethodSource("admittingPolicies")
  void taskThatGetsInThroughTheOverflowPolicyKeepsItsContext(Overflow policy) throws Exception {
    ThreadPool pool = pool(carrying().queueCapacity(1).whenFull(policy));
    occupy(pool, 1);
    pool.execute(NOTHING);
    Caller<Boolean> submitter =
        inBackground(() -> {
          user.set("ann");
          pool.execute(look);
          return true;
        });
    waitUntil(() -> submitter.outcome().isDone() || isParked(submitter.thread()));

    release();
    submitter.result();
    finish(pool);
    assertThat(seen).containsExactly("ann");
  }

  @Test
  void everyRunOfATimerSeesTheContextOfItsScheduling() {
    Scheduler scheduler = scheduler();
    user.set("ann");
    scheduler.schedule(look, DAY);
    user.set("bob");
    scheduler.scheduleAtFixedRate(look, DAY, DAY);
    user.set("eve");

    time.advance(DAY.multipliedBy(2));

    waitUntil(() -> seen.size() == 3);
    assertThat(seen).containsExactly("ann", "bob", "bob");
  }

  @Test
  void everyAttemptStartsFromTheCapturedContext() {
    ThreadPool pool = pool(carrying());
    Duration moment = Duration.ofMillis(1);
    Runnable meddler =
        () -> {
          look.run();
          user.set("changed");
          throw failure;
        };
    user.set("ann");

    Task<?> task = pool.task(meddler).retry(Retry.attempts(3).backOff(moment, moment)).submit();

    assertThatThrownBy(task::get).hasCause(failure);
    assertThat(seen).containsExactly("ann", "ann", "ann");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void usersMeetTheVeryTaskThatTheySubmitted(boolean foreignFuture) {
    List<Runnable> refused = new ArrayList<>();
    ThreadPool pool = pool(carrying().queueCapacity(2).whenFull((task, full) -> refused.add(task)));
    Runnable task = foreignFuture ? new FutureTask<>(look, null) : look;
    occupy(pool, 1);
    pool.execute(NOTHING);
    pool.execute(task);
    pool.execute(task);

    assertThat(refused).containsExactly(task);
    assertThat(pool.getQueue()).containsExactly(NOTHING, task);
    assertThat(pool.getQueue().peek()).isSameAs(NOTHING);
    assertThat(pool.getQueue().contains(task)).isTrue();
    assertThat(pool.remove(NOTHING)).isTrue();
    assertThat(pool.getQueue().poll()).isSameAs(task);
    pool.getQueue().add(task);
    assertThat(pool.shutdownNow()).containsExactly(task);
  }

  @Test
  void foreignFutureIsStillPurgedAndCancelledWhenDropped() {
    ThreadPool pool = pool(carrying().queueCapacity(1).whenFull(Overflow.discardOldest()));
    FutureTask<?> evicted = new FutureTask<>(look, null);
    FutureTask<?> purged = new FutureTask<>(look, null);
    occupy(pool, 1);
    pool.execute(evicted);
    pool.execute(purged);
    purged.cancel(false);
    pool.purge();

    assertThat(evicted).isCancelled();
    assertThat(pool.getQueue()).isEmpty();
  }

  @Test
  void captureThatThrowsRefusesTheTaskToItsSubmitter() {
    TaskContext broken =
        () -> {
          throw failure;
        };
    ThreadPool pool = pool(builder().context(broken));

    assertThatThrownBy(() -> pool.execute(look)).isSameAs(failure);
    assertThatThrownBy(() -> pool.task(look).key("k").submit()).isSameAs(failure);
    assertThat(pool.getTaskCount()).isZero();
    assertThat(pool.tasksOf("k").count()).isZero();
  }

  @Test
  void restoreThatThrowsFailsTheTaskBeforeItsBody() {
    TaskContext.Snapshot broken =
        () -> {
          throw failure;
        };
    ThreadPool pool = pool(builder().context(() -> broken));

    assertThatThrownBy(pool.submit(look)::get).hasCause(failure);
    assertThat(seen).isEmpty();
  }

  @Test
  void cleanUpThatThrowsIsLoggedAndTheResultStands() throws Exception {
    ThreadPool pool = pool(builder().context(() -> () -> throwing(failure)::run));

    assertThat(pool.submit(() -> 1).get()).isEqualTo(1);
    assertThat(timesLogged(failure)).isOne();
  }

  @Test
  void cancelledTaskLetsGoOfItsContext() {
    ThreadPool pool = pool(carrying());
    occupy(pool, 1);
    user.set(new String("ann"));
    Reference<String> captured = new WeakReference<>(user.get());
    List<Future<?>> tasks = List.of(pool.submit(look), pool.task(look).key("k").submit());
    user.remove();

    tasks.forEach(task -> task.cancel(false));

    waitUntilCollected(captured);
    Reference.reachabilityFence(tasks);
  }

  @Test
  void nullsAreRefusedByName() {
    assertThatNullPointerException()
        .isThrownBy(() -> builder().context(null))
        .withMessage("context is null");
    assertThatNullPointerException()
        .isThrownBy(() -> TaskContext.of(null))
        .withMessage("local is null");
    assertThatNullPointerException()
        .isThrownBy(() -> pool(builder().context(() -> null)).execute(look))
        .withMessage("capture() returned null");
  }

  private Thread threadThatLooksAtItsEnd(Runnable body) {
    return factory.newThread(() -> {
      user.set("worker");
      body.run();
      look.run();
    });
  }

  private ThreadPoolBuilder carrying() {
    return builder().threads(1).context(TaskContext.of(user));
  }

  private Scheduler scheduler() {
    SchedulerBuilder builder = Scheduler.builder("test").threads(1).threadFactory(factory);
    return audited(builder.timeSource(time).context(TaskContext.of(user)).build());
  }
}
