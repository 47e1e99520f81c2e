package dev.bobbin;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What Bobbin's scheduler adds to the JDK's, mostly on a time that only the test moves. */
class SchedulerTest extends PoolFixture {
  private static final Duration HOUR = Duration.ofHours(1);

  private final ManualTime time = new ManualTime();
  private final RuntimeException failure = new IllegalStateException();
  private final List<Object> events = new CopyOnWriteArrayList<>();

  @Test
  void timersComeDueByDeadlineAndTiesInTheOrderScheduled() throws Exception {
    Scheduler scheduler = build(manual());
    scheduler.schedule(() -> events.add("last"), HOUR.plusNanos(1));
    for (int i = 0; i < 100; i++) {
      int number = i;
      inBackground(() -> scheduler.schedule(() -> events.add(number), HOUR)).result();
    }

    time.advance(HOUR.minusNanos(1));
    assertThat(scheduler.submit(events::size).get()).isZero();
    time.advance(Duration.ofNanos(1));
    assertThat(scheduler.submit(events::size).get()).isEqualTo(100);
    time.advance(Duration.ofNanos(1));

    finish(scheduler);
    assertThat(events).endsWith("last").startsWith(IntStream.range(0, 100).boxed().toArray());
  }

  @Test
  void afterAnOverrunFixedRateStartsAtOnceAndFixedDelayWaits() {
    Scheduler scheduler = build(manual());
    Runnable overrunsOnce =
        () -> {
          events.add(time.getAsLong());
          time.advance(Duration.ofNanos(events.size() == 1 ? 15 : 0));
        };
    ScheduledFuture<?> rate = scheduler.scheduleAtFixedRate(overrunsOnce, 0, 10, NANOSECONDS);
    waitUntil(() -> events.size() == 2 && rate.getDelay(NANOSECONDS) == 5);
    assertThat(events).containsExactly(0L, 15L);
    rate.cancel(false);

    events.clear();
    ScheduledFuture<?> delay =
        scheduler.scheduleWithFixedDelay(overrunsOnce, Duration.ZERO, Duration.ofNanos(10));
    waitUntil(() -> delay.getDelay(NANOSECONDS) == 10);
    assertThat(events).containsExactly(15L);
  }

  @Test
  void runsOfOnePeriodicTaskNeverOverlap() {
    Scheduler scheduler = build(Scheduler.builder("test").threads(4).prestart());
    AtomicInteger inside = new AtomicInteger();
    AtomicInteger runs = new AtomicInteger();
    Runnable task =
        () -> {
          assertThat(inside.incrementAndGet()).isEqualTo(1);
          Thread.yield();
          inside.decrementAndGet();
          runs.incrementAndGet();
        };
    Future<?> periodic = scheduler.scheduleAtFixedRate(task, 0, 1, NANOSECONDS);
    waitUntil(() -> runs.get() > 10_000 || periodic.isDone());
    assertThat(periodic).isNotDone();
  }

  @ParameterizedTest
  @CsvSource({"CATCH_UP,20", "RUN_ONCE,1", "SKIP,0"})
  void runThatStallsForTwentyPeriodsKeepsItsPhase(MissedRuns policy, int madeUp) {
    Scheduler scheduler = build(manual().missedRuns(policy));
    Runnable task =
        () -> {
          events.add("run");
          blocker().run();
        };
    ScheduledFuture<?> periodic = scheduler.scheduleAtFixedRate(task, Duration.ZERO, HOUR);
    waitUntil(() -> blocked.get() == 1);

    time.advance(HOUR.multipliedBy(20).plusMinutes(45));
    release();

    waitUntil(() -> periodic.getDelay(NANOSECONDS) > 0);
    assertThat(events).hasSize(1 + madeUp);
    assertThat(periodic.getDelay(SECONDS)).isEqualTo(15 * 60);
  }

  @ParameterizedTest
  @CsvSource({"CATCH_UP,20", "RUN_ONCE,1", "SKIP,1"})
  void runThatStartsTwentyPeriodsLateKeepsItsPhase(MissedRuns policy, int runs) {
    ScheduledFuture<?> periodic =
        build(manual().missedRuns(policy)).scheduleAtFixedRate(() -> events.add("run"), HOUR, HOUR);

    time.advance(HOUR.multipliedBy(20).plusMinutes(45));

    waitUntil(() -> periodic.getDelay(NANOSECONDS) > 0);
    assertThat(events).hasSize(runs);
    assertThat(periodic.getDelay(SECONDS)).isEqualTo(15 * 60);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void periodicTaskThatThrowsIsReportedOnceAndStopsUnlessToldToGoOn(boolean goOn) throws Exception {
    Scheduler scheduler = build(goOn ? manual().continueAfterFailure() : manual());
    Runnable failsOnSecondRun =
        () -> {
          events.add("run");
          if (events.size() == 2) {
            throw failure;
          }
        };
    ScheduledFuture<?> periodic = scheduler.scheduleAtFixedRate(failsOnSecondRun, HOUR, HOUR);

    time.advance(HOUR.multipliedBy(5));

    expectUncaught(failure);
    waitUntil(() -> periodic.isDone() || periodic.getDelay(NANOSECONDS) > 0);
    finish(scheduler);
    assertThat(events).hasSize(goOn ? 5 : 2);
    assertThat(logged).isEmpty();
    assertThatThrownBy(periodic::get)
        .isInstanceOf(goOn ? CancellationException.class : ExecutionException.class);
  }

  @Test
  void failureUnderExecuteOrInAnUnreadTimerIsReportedOnce() throws Exception {
    Scheduler scheduler = build(manual());
    RuntimeException unread = new IllegalStateException();

    scheduler.execute(throwing(failure));
    Future<?> kept = scheduler.schedule(throwing(unread), Duration.ZERO);

    finish(scheduler);
    expectUncaught(failure);
    assertThat(timesLogged(failure)).isZero();
    assertThat(timesLogged(unread)).isEqualTo(1);
    assertThat(kept).isDone();
  }

  @ParameterizedTest
  @EnumSource
  void longestDelayOrPeriodNeverFires(TimeUnit unit) throws Exception {
    Scheduler scheduler = build(manual());
    time.advance(HOUR);
    long most = Long.MAX_VALUE;
    List<ScheduledFuture<?>> timers =
        List.of(
            scheduler.schedule(() -> events.add("delay"), most, unit),
            scheduler.schedule(() -> events.add("duration"), Duration.ofSeconds(most)),
            scheduler.scheduleAtFixedRate(() -> events.add("once"), 0, most, unit),
            scheduler.scheduleWithFixedDelay(() -> events.add("once"), -most, most, unit));
    waitUntil(() -> timers.stream().allMatch(timer -> timer.getDelay(unit) > 0));

    time.advance(Duration.ofDays(36_500));

    scheduler.submit(NOTHING).get();
    assertThat(events).containsExactly("once", "once");
    assertThat(timers).allMatch(timer -> timer.getDelay(unit) > 0 && timer.cancel(false));
  }

  @Test
  void capIsExactAcrossThreadsAndACancelMakesRoom() throws Exception {
    Scheduler scheduler = build(Scheduler.builder("test").maxPendingTimers(10_000));
    Queue<Future<?>> accepted = new ConcurrentLinkedQueue<>();
    Callable<Object> loop =
        () -> {
          while (true) {
            accepted.add(scheduler.schedule(NOTHING, HOUR));
          }
        };

    for (Caller<?> caller : Stream.generate(() -> inBackground(loop)).limit(4).toList()) {
      assertThat(caller.failure())
          .isInstanceOf(RejectedExecutionException.class)
          .hasMessageContainingAll(
              "\"test\"", "10000 timers and tasks are pending", "maxPendingTimers");
    }

    assertThat(accepted).hasSize(10_000);
    accepted.remove().cancel(false);
    scheduler.schedule(NOTHING, HOUR);
    assertThat(scheduler.shutdownNow()).hasSize(10_000);
  }

  @Test
  void dueTimersGetIntoAFullQueueStayThereAndCountAgainstTheCap() throws Exception {
    Scheduler scheduler =
        build(manual().queueCapacity(1).whenFull(Overflow.discardOldest()).maxPendingTimers(50));
    occupy(scheduler, 1);
    IntStream.range(0, 50).forEach(i -> scheduler.schedule(() -> events.add(i), HOUR));

    time.advance(HOUR);

    assertThatThrownBy(() -> scheduler.execute(NOTHING)).hasMessageContaining("queue full");
    assertThatThrownBy(() -> scheduler.schedule(NOTHING, HOUR)).hasMessageContaining("cap");
    finish(scheduler);
    assertThat(events).hasSize(50);
  }

  @Test
  void droppingReachesTheFutureInsideAnExecutedTask() throws Exception {
    Scheduler scheduler = build(manual().queueCapacity(0).whenFull(Overflow.discard()));
    occupy(scheduler, 1);
    assertThat(scheduler.invokeAll(List.of(() -> 1))).allMatch(Future::isCancelled);
    assertThatThrownBy(() -> CompletableFuture.runAsync(NOTHING, scheduler))
        .isInstanceOf(RejectedExecutionException.class);
  }

  @Test
  void growsSoThatASlowTaskHoldsUpNoTimer() throws Exception {
    Scheduler scheduler = build(manual().threads(1, 3));
    occupy(scheduler, 1);
    Future<Integer> timer = scheduler.schedule(() -> 1, HOUR);
    time.advance(HOUR);
    assertThat(timer.get()).isEqualTo(1);
  }

  @Test
  void withNoCoreThreadsADistantTimerCostsNoWakeAndStillFires() throws Exception {
    Scheduler scheduler =
        build(
            Scheduler.builder("distant")
                .timeSource(time)
                .threads(0, 1)
                .keepAlive(Duration.ofNanos(1)));
    Future<Integer> timer = scheduler.schedule(() -> 1, HOUR);
    Thread timerThread = threadNamed("distant-timer");
    // The last: with so short a keep-alive, an earlier one may have left before the timer came.
    Thread worker = threads.get(threads.size() - 1);
    waitUntil(() -> worker.getState() == Thread.State.WAITING && isParked(timerThread));

    time.advance(HOUR);

    assertThat(timer.get()).isEqualTo(1);
    assertThat(timerThread.isDaemon()).isTrue();
    waitUntil(() -> scheduler.getPoolSize() == 0 && !timerThread.isAlive());
    Future<Integer> again = scheduler.schedule(() -> 2, HOUR);
    time.advance(HOUR);
    assertThat(again.get()).isEqualTo(2);
  }

  @Test
  void timerThreadEndsWithTheScheduler() throws Exception {
    Scheduler scheduler = build(Scheduler.builder("ending"));
    scheduler.schedule(NOTHING, HOUR);
    Thread timerThread = threadNamed("ending-timer");
    scheduler.shutdownNow();
    assertThat(scheduler.awaitTermination(30, SECONDS)).isTrue();
    waitUntil(() -> !timerThread.isAlive());
  }

  @Test
  void timerIsRefusedIfNoThreadCanRunIt() {
    Scheduler scheduler = audited(new Scheduler(1, body -> null));
    assertThatThrownBy(() -> scheduler.schedule(NOTHING, HOUR))
        .isInstanceOf(RejectedExecutionException.class)
        .hasMessageContaining("returned null");
  }

  @Test
  void millionTimersCostAtMost64BytesEachAndNothingOnceCancelled() {
    Scheduler scheduler = build(manual());
    Future<?>[] timers = new Future<?>[1_000_000];
    Random random = new Random(1);
    long before = heapInUse();

    Arrays.setAll(timers, i -> scheduler.schedule(NOTHING, HOUR.plusSeconds(random.nextInt(999))));
    assertThat(heapInUse() - before).isLessThanOrEqualTo(64L * timers.length);

    Arrays.stream(timers).forEach(timer -> timer.cancel(false));
    Arrays.fill(timers, null);
    assertThat(heapInUse() - before).isLessThan(2L * timers.length);
    Reference.reachabilityFence(timers);
  }

  @Test
  void decoratedTaskIsWhatIsReturnedQueuedAndRepeated() {
    Scheduler scheduler =
        audited(
            new Scheduler(1, factory) {
              @Override
              @SuppressWarnings("unchecked")
              protected <V> RunnableScheduledFuture<V> decorateTask(
                  Runnable body, RunnableScheduledFuture<V> task) {
                return (RunnableScheduledFuture<V>)
                    Proxy.newProxyInstance(
                        getClass().getClassLoader(),
                        new Class<?>[] {RunnableScheduledFuture.class},
                        (proxy, method, arguments) -> {
                          events.add(method.getName());
                          return method.getName().equals("equals")
                              ? proxy == arguments[0]
                              : method.invoke(task, arguments);
                        });
              }
            });
    Future<?> distant = scheduler.schedule(NOTHING, HOUR);
    assertThat(scheduler.getQueue().peek()).isSameAs(distant).isInstanceOf(Proxy.class);
    assertThat(scheduler.remove((Runnable) distant)).isTrue();

    scheduler.scheduleAtFixedRate(NOTHING, 0, 1, MILLISECONDS);
    waitUntil(() -> Collections.frequency(events, "run") >= 3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void eachTimerIsRunCancelledRefusedOrHandedBackExactlyOnce(boolean now) throws Exception {
    for (int seed = 0; seed < 60; seed++) {
      Scheduler scheduler = build(Scheduler.builder("test").threads(0, 2));
      AtomicIntegerArray fates = new AtomicIntegerArray(6_000);
      AtomicInteger next = new AtomicInteger();
      Random random = new Random(seed);
      Callable<Object> submit =
          Executors.callable(() -> scheduleNumbers(scheduler, next, fates, random));
      List<Caller<Object>> submitters =
          Stream.generate(() -> inBackground(submit)).limit(3).toList();

      for (int stopAt = random.nextInt(fates.length()); next.get() < stopAt; ) {
        Thread.yield();
      }
      List<Runnable> handedBack = now ? scheduler.shutdownNow() : List.of();
      finish(scheduler);
      for (Caller<?> submitter : submitters) {
        submitter.result();
      }
      handedBack.forEach(Runnable::run);

      assertThat(IntStream.range(0, fates.length()).filter(number -> fates.get(number) != 1))
          .as("numbers with other than one fate, seed %s", seed)
          .isEmpty();
    }
  }

  private static void scheduleNumbers(
      Scheduler scheduler, AtomicInteger next, AtomicIntegerArray fates, Random random) {
    for (int taken; (taken = next.getAndIncrement()) < fates.length(); ) {
      int number = taken;
      try {
        if (number % 3 == 0) {
          // Cancelled or not, it must not hold up the end.
          scheduler.schedule(NOTHING, random.nextInt(100_000), NANOSECONDS).cancel(false);
        }
        long delay = random.nextInt(1_000_000) - 200_000;
        scheduler.schedule(() -> fates.incrementAndGet(number), delay, NANOSECONDS);
      } catch (RejectedExecutionException refused) {
        fates.incrementAndGet(number);
      }
    }
  }

  @Test
  void wakeIsNotLostToAThreadFactoryThatParks() throws Exception {
    Scheduler scheduler = build(Scheduler.builder("test").threads(1, 2));
    occupy(scheduler, 1);
    CompletableFuture<Future<?>> second = new CompletableFuture<>();
    scheduler.setThreadFactory(body -> {
      second.complete(scheduler.schedule(NOTHING, 1, MILLISECONDS));
      LockSupport.parkNanos(1);
      return factory.newThread(body);
    });
    Future<?> distant = scheduler.schedule(NOTHING, HOUR);

    scheduler.schedule(NOTHING, 1, MILLISECONDS);

    assertThat(second.get().get(30, SECONDS)).isNull();
    distant.cancel(false);
  }

  @Test
  void constructedSchedulerRefusesAPolicyThatAddsThreads() {
    assertThatThrownBy(() -> new Scheduler(1, Overflow.grow())).hasMessageContaining("core size");
  }

  @Test
  void badSettingsAreNamed() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> manual().maxPendingTimers(0))
        .withMessage("maxPendingTimers: 0 is less than 1");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> time.advance(HOUR.negated()))
        .withMessage("advance: PT-1H is negative");
  }

  private SchedulerBuilder manual() {
    return Scheduler.builder("test").threads(1).timeSource(time);
  }

  private Scheduler build(SchedulerBuilder builder) {
    return audited(builder.threadFactory(factory).build());
  }

  private static Thread threadNamed(String name) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals(name))
        .findAny()
        .orElseThrow();
  }

  private static long heapInUse() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
