package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Timeouts, retries, keys and priorities under each overflow policy. */
class TaskOptionsOverflowTest extends TaskOptionsFixture {
  private static final String KEY = "account";

  enum Option {
    TIMEOUT(task -> task.timeout(HOUR)),
    RUN_TIMEOUT(task -> task.runTimeout(HOUR)),
    RETRY(task -> task.retry(atOnce(2))),
    KEYED(task -> task.key(KEY)),
    HIGH(task -> task.priority(Priority.HIGH)),
    LOW(task -> task.priority(Priority.LOW));

    private final UnaryOperator<TaskBuilder<String>> setter;

    Option(UnaryOperator<TaskBuilder<String>> setter) {
      this.setter = setter;
    }

    Task<String> submit(TaskBuilder<String> task) {
      return setter.apply(task).submit();
    }
  }

  static List<RejectedExecutionHandler> callerRuns() {
    RejectedExecutionHandler usersOwn = (task, pool) -> task.run();
    return List.of(Overflow.callerRuns(), new ThreadPoolExecutor.CallerRunsPolicy(), usersOwn);
  }

  static Stream<Arguments> refusing() {
    return withEachOption(
        List.of(Overflow.abort(), new ThreadPoolExecutor.AbortPolicy(), Overflow.block(INSTANT)));
  }

  static Stream<Arguments> discarding() {
    return withEachOption(OverflowTest.discards());
  }

  static Stream<Arguments> evicting() {
    return withEachOption(OverflowTest.evictions());
  }

  static Stream<Arguments> runningInCaller() {
    return withEachOption(callerRuns());
  }

  private static Stream<Arguments> withEachOption(List<RejectedExecutionHandler> policies) {
    return policies.stream()
        .flatMap(policy -> Stream.of(Option.values()).map(option -> Arguments.of(policy, option)));
  }

  private ThreadPool busy(int capacity, RejectedExecutionHandler policy) {
    return busy(builder().threads(1).queueCapacity(capacity).whenFull(policy));
  }

  @ParameterizedTest
  @MethodSource("refusing")
  void refusedTaskLeavesNoTrace(RejectedExecutionHandler policy, Option option) throws Exception {
    ThreadPool pool = busy(1, policy);
    option.submit(named(pool, "queued"));

    assertThatThrownBy(() -> option.submit(named(pool, "refused")))
        .isInstanceOf(RejectedExecutionException.class);

    finish(pool);
    assertThat(started).containsExactly("queued");
    assertThat(pool.tasksOf(KEY).count()).isZero();
  }

  @ParameterizedTest
  @MethodSource("discarding")
  void discardedTaskIsCancelled(RejectedExecutionHandler policy, Option option) throws Exception {
    ThreadPool pool = busy(1, policy);
    option.submit(named(pool, "queued"));

    assertThat(option.submit(named(pool, "dropped"))).isCancelled();

    finish(pool);
    assertThat(started).containsExactly("queued");
  }

  @ParameterizedTest
  @MethodSource("evicting")
  void oldestTaskIsEvicted(RejectedExecutionHandler policy, Option option) throws Exception {
    ThreadPool pool = busy(2, policy);
    Task<String> oldest = option.submit(named(pool, "oldest"));
    option.submit(named(pool, "second"));

    option.submit(named(pool, "third"));

    assertThat(oldest).isCancelled();
    finish(pool);
    assertThat(started).containsExactly("second", "third");
  }

  @ParameterizedTest
  @MethodSource("runningInCaller")
  void callerRunsTheTask(RejectedExecutionHandler policy, Option option) {
    ThreadPool pool = busy(0, policy);
    assertThat(option.submit(named(pool, "first"))).isDone();
    assertThat(option.submit(named(pool, "second"))).isDone();
    assertThat(started).containsExactly("first", "second");
  }

  @ParameterizedTest
  @EnumSource
  void blockedSubmitterGetsThePlaceOfARemovedTask(Option option) throws Exception {
    ThreadPool pool = busy(1, Overflow.block());
    Task<String> queued = option.submit(named(pool, "removed"));
    Caller<Task<String>> caller = waiting(() -> option.submit(named(pool, "blocked")));

    pool.remove(queued);

    assertThat(caller.result()).isNotDone();
    finish(pool);
    assertThat(started).containsExactly("blocked");
  }

  @ParameterizedTest
  @EnumSource
  void growMakesRoom(Option option) throws Exception {
    ThreadPool pool = busy(0, Overflow.grow(1, 2));
    option.submit(named(pool, "first"));
    option.submit(named(pool, "second"));

    assertThatThrownBy(() -> option.submit(named(pool, "third"))).hasMessageContaining("ceilings");

    finish(pool);
    assertThat(started).containsExactly("first", "second");
  }

  @ParameterizedTest
  @EnumSource
  void usersHandlerGetsTheTaskAndMayQueueItLater(Option option) throws Exception {
    List<Runnable> kept = new ArrayList<>();
    ThreadPool pool = busy(0, (task, executor) -> kept.add(task));
    Task<String> task = option.submit(named(pool, "kept"));
    assertThat(kept).containsExactly(task);
    release();

    pool.getQueue().put(task);

    assertThat(resultOf(task)).isEqualTo("kept");
  }

  @ParameterizedTest
  @EnumSource
  void workerRunsTheTaskInsteadOfBlocking(Option option) throws Exception {
    ThreadPool pool = pool(builder().threads(2).queueCapacity(0).whenFull(Overflow.block()));
    occupy(pool, 1);
    assertThat(resultOf(pool.submit(() -> option.submit(named(pool, "child")).isDone()))).isTrue();
  }

  @Test
  void workerIsRefusedInsteadOfRunningAheadOfItsKey() {
    ThreadPool pool = pool(builder().threads(2).queueCapacity(0).whenFull(Overflow.block()));
    occupy(pool, 1);
    Task<?> parent = pool.task(() -> named(pool, "child").key(KEY).submit()).key(KEY).submit();

    assertFailureOf(parent).isInstanceOf(RejectedExecutionException.class);
    assertThat(started).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("callerRuns")
  void callerIsRefusedInsteadOfRunningAheadOfTheKey(RejectedExecutionHandler policy)
      throws Exception {
    ThreadPool pool = busy(1, policy);
    named(pool, "first").key(KEY).submit();

    assertThatThrownBy(() -> named(pool, "second").key(KEY).submit())
        .isInstanceOf(RejectedExecutionException.class)
        .hasMessageContainingAll("key \"account\" has earlier tasks", "Raise queueCapacity");

    finish(pool);
    assertThat(started).containsExactly("first");
  }

  @Test
  void callerHoldsTheKeyWhileItRunsTheTask() throws Exception {
    ThreadPool pool = busy(0, Overflow.callerRuns());
    inBackground(() -> stubborn(pool, "in caller").key(KEY).submit());
    awaitStarts(1);
    pool.setQueueCapacity(5);
    release();

    Task<String> next = named(pool, "next").key(KEY).submit();

    flush(pool);
    assertThat(next).isNotDone();
    letStubbornReturn();
    assertThat(resultOf(next)).isEqualTo("next");
  }

  @ParameterizedTest
  @EnumSource(names = {"TIMEOUT", "RUN_TIMEOUT"})
  void timeoutInterruptsTheTaskButNotTheCallerThatRanIt(Option option) throws Exception {
    ThreadPool pool = busy(onManualTime().threads(1).queueCapacity(0));
    pool.setRejectedExecutionHandler(Overflow.callerRuns());
    Caller<Boolean> caller =
        inBackground(() -> {
          Task<String> task = option.submit(hanging(pool, "slow"));
          boolean leaked = Thread.interrupted();
          assertFailureOf(task).isInstanceOf(TimeoutException.class);
          return leaked;
        });
    awaitStarts(1);

    time.advance(HOUR);

    assertThat(caller.result()).isFalse();
  }

  @Test
  void callerRetriesItsTaskWhileThePoolHasNoRoom() throws Exception {
    ThreadPool pool = busy(0, Overflow.callerRuns());

    Task<String> task = failing(pool, "flaky", 2).retry(atOnce(3)).submit();

    assertThat(task).isDone();
    assertThat(resultOf(task)).isEqualTo("flaky");
  }

  @Test
  void poolRetriesATaskThatFailedInItsCallerOnceItHasRoom() throws Exception {
    ThreadPool pool = busy(0, Overflow.callerRuns());
    Thread caller = Thread.currentThread();
    Callable<String> makingRoom =
        () -> {
          if (Thread.currentThread() == caller) {
            pool.setQueueCapacity(1);
            throw new IllegalStateException();
          }
          return "on a worker";
        };
    Task<String> task = pool.task(makingRoom).retry(atOnce(2)).submit();

    release();

    assertThat(resultOf(task)).isEqualTo("on a worker");
  }

  @Test
  void timeoutCountsWhileTheSubmitterIsBlocked() throws Exception {
    ThreadPool pool = busy(onManualTime().threads(1).queueCapacity(0).whenFull(Overflow.block()));
    Caller<Task<String>> caller = waiting(() -> named(pool, "late").timeout(SECOND).submit());

    time.advance(SECOND);
    release();

    assertFailureOf(caller.result()).isInstanceOf(TimeoutException.class);
    assertThat(started).isEmpty();
  }

  @Test
  void evictionTakesTheLowestPriorityFirst() {
    ThreadPool pool = busy(2, Overflow.discardOldest());
    Task<String> high = Option.HIGH.submit(named(pool, "high"));
    Task<String> low = Option.LOW.submit(named(pool, "low"));

    Task<String> normal = named(pool, "normal").submit();

    assertThat(low).isCancelled();
    assertThat(pool.getQueue()).containsExactly(high, normal);
  }

  @Test
  void droppedTaskHaltsItsKeyIfAskedTo() {
    ThreadPool pool = busy(0, Overflow.discard());
    named(pool, "dropped").key(KEY).haltKeyOnFailure().submit();
    assertThat(pool.tasksOf(KEY).isHalted()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void schedulerEvictsTasksWithNoDelayAndNoTimerThatCameDue(boolean decorated) throws Exception {
    SchedulerBuilder builder =
        onManualTime().threads(1).queueCapacity(2).whenFull(Overflow.discardOldest());
    Scheduler scheduler = audited(decorated ? new Decorating(builder) : builder.build());
    occupy(scheduler, 1);
    Future<String> timer = scheduler.schedule(() -> "due", SECOND);
    time.advance(SECOND);
    Future<?> oldest = scheduler.submit(NOTHING);

    Future<String> newest = scheduler.submit(() -> "newest");

    assertThat(oldest).isCancelled();
    release();
    assertThat(List.of(resultOf(timer), resultOf(newest))).containsExactly("due", "newest");
  }

  private static final class Decorating extends Scheduler {
    Decorating(SchedulerBuilder builder) {
      super(builder);
    }

    @Override
    protected <V> RunnableScheduledFuture<V> decorateTask(
        Runnable body, RunnableScheduledFuture<V> timer) {
      return hidden(timer);
    }

    @Override
    protected <V> RunnableScheduledFuture<V> decorateTask(
        Callable<V> body, RunnableScheduledFuture<V> timer) {
      return hidden(timer);
    }

    @SuppressWarnings("unchecked")
    private static <V> RunnableScheduledFuture<V> hidden(RunnableScheduledFuture<V> timer) {
      return (RunnableScheduledFuture<V>)
          Proxy.newProxyInstance(
              null,
              new Class<?>[] {RunnableScheduledFuture.class},
              (proxy, method, arguments) ->
                  method.getName().equals("equals")
                      ? proxy == arguments[0]
                      : method.invoke(timer, arguments));
    }
  }
}
