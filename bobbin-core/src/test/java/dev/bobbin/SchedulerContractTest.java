package dev.bobbin;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The Javadoc of {@link ScheduledThreadPoolExecutor}. The JDK's own passes these tests too. */
@ParameterizedClass
@ValueSource(classes = {ScheduledThreadPoolExecutor.class, Scheduler.class})
class SchedulerContractTest extends PoolFixture {
  private static final String PERIODIC = "ContinueExistingPeriodicTasksAfterShutdownPolicy";
  private static final String DELAYED = "ExecuteExistingDelayedTasksAfterShutdownPolicy";

  @Parameter Class<? extends ThreadPoolExecutor> type;

  private ThreadPoolExecutor pool;
  private ScheduledExecutorService timers;

  @BeforeEach
  void open() throws Exception {
    pool = audited(type.getConstructor(int.class, ThreadFactory.class).newInstance(1, factory));
    timers = (ScheduledExecutorService) pool;
    set("RemoveOnCancelPolicy", true);
  }

  @Test
  void hasEveryConstructorAndMethodOfTheJdks() throws Exception {
    for (var constructor : ScheduledThreadPoolExecutor.class.getConstructors()) {
      assertThat(type.getConstructor(constructor.getParameterTypes())).isNotNull();
    }
    for (Method method : ScheduledThreadPoolExecutor.class.getMethods()) {
      assertThat(type.getMethod(method.getName(), method.getParameterTypes()).getReturnType())
          .isEqualTo(method.getReturnType());
    }
  }

  @Test
  void defaults() throws Exception {
    assertThat(get(PERIODIC)).isFalse();
    assertThat(get(DELAYED)).isTrue();
    assertThat(get("RemoveOnCancelPolicy")).isTrue();
    assertThat(pool.getMaximumPoolSize()).isEqualTo(Integer.MAX_VALUE);
    assertThat(pool.getKeepAliveTime(MILLISECONDS)).isEqualTo(10);
    assertThat(timers.submit(NOTHING)).isInstanceOf(ScheduledFuture.class);
    assertThat(timers.submit(NOTHING, "result").get()).isEqualTo("result");
    assertThat(timers.<Integer>invokeAny(List.of(() -> 4))).isEqualTo(4);
  }

  @Test
  void badArgumentsAreRefused() {
    assertThatNullPointerException().isThrownBy(() -> timers.execute(null));
    assertThatNullPointerException().isThrownBy(() -> timers.schedule(NOTHING, 1, null));
    assertThatNullPointerException().isThrownBy(() -> timers.scheduleAtFixedRate(null, 1, 1, DAYS));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> timers.scheduleAtFixedRate(NOTHING, 1, 0, DAYS));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> timers.scheduleWithFixedDelay(NOTHING, 1, -1, DAYS));
    assertThatIllegalArgumentException().isThrownBy(() -> pool.setCorePoolSize(-1));
  }

  @Test
  void nothingFiresEarly() throws Exception {
    Random random = new Random(1);
    List<Future<Long>> lateness = new ArrayList<>();
    for (int i = 0; i < 5_000; i++) {
      long delay = random.nextInt(20_000_000) - 1_000_000;
      long due = System.nanoTime() + delay;
      lateness.add(timers.schedule(() -> System.nanoTime() - due, delay, NANOSECONDS));
    }
    for (Future<Long> late : lateness) {
      assertThat(late.get()).isNotNegative();
    }
  }

  @Test
  void taskWithNoDelayDoesNotOvertakeATimerThatIsDue() throws Exception {
    for (int i = 0; i < 2_000; i++) {
      ScheduledFuture<?> timer = timers.schedule(NOTHING, 20_000, NANOSECONDS);
      while (timer.getDelay(NANOSECONDS) > 0) {
        Thread.onSpinWait();
      }
      assertThat(timers.submit(timer::isDone).get()).isTrue();
    }
  }

  @Test
  void neverExceedsItsCoreSizeUntilThatIsRaised() {
    pool.setMaximumPoolSize(10);
    IntStream.range(0, 3).forEach(i -> timers.schedule(blocker(), 1, NANOSECONDS));
    waitUntil(() -> blocked.get() == 1 && pool.getQueue().size() == 2);
    assertThat(pool.getPoolSize()).isEqualTo(1);

    pool.setCorePoolSize(3);

    waitUntil(() -> blocked.get() == 3);
    assertThat(pool.getMaximumPoolSize()).isEqualTo(10);
  }

  @Test
  void queueAndCountsIncludePendingTimers() {
    ScheduledFuture<?> later = timers.schedule(NOTHING, 2, HOURS);
    ScheduledFuture<?> sooner = timers.schedule(NOTHING, 1, HOURS);
    ScheduledFuture<?> removed = timers.scheduleAtFixedRate(NOTHING, 3, 1, HOURS);
    timers.schedule(NOTHING, 4, HOURS).cancel(false);

    assertThat(pool.remove((Runnable) removed)).isTrue();

    assertThat(pool.getQueue()).containsExactlyInAnyOrder((Runnable) sooner, (Runnable) later);
    assertThat(pool.getQueue().peek()).isSameAs(sooner);
    assertThat(pool.getQueue().poll()).isNull();
    assertThat(sooner.compareTo(later)).isNegative();
    waitUntil(() -> pool.getTaskCount() == 2);
    assertThat(pool.shutdownNow()).containsExactlyInAnyOrder((Runnable) sooner, (Runnable) later);
    assertThat(sooner.isDone()).isFalse();
  }

  @Test
  void clearedQueueLetsAShutDownSchedulerEnd() throws Exception {
    timers.schedule(NOTHING, 1, DAYS);
    pool.getQueue().clear();
    finish(pool);
    assertThat(pool.getCompletedTaskCount()).isZero();
  }

  @Test
  void cancelledTaskLeavesTheQueueEvenWhenDue() {
    occupy(pool, 1);
    List<Future<?>> due =
        Stream.<Future<?>>generate(() -> timers.submit(NOTHING)).limit(9).toList();
    due.get(4).cancel(false);
    assertThat(pool.getQueue()).hasSize(8).doesNotContain((Runnable) due.get(4));
  }

  @Test
  void byDefaultShutdownRunsDelayedTasksAndCancelsPeriodicOnes() throws Exception {
    occupy(pool, 1);
    Future<Integer> delayed = timers.schedule(() -> 1, 30, MILLISECONDS);
    Future<?> periodic = timers.scheduleAtFixedRate(NOTHING, 1, 1, DAYS);
    AtomicInteger runs = new AtomicInteger();
    Future<?> periodicAndDue = timers.scheduleWithFixedDelay(runs::incrementAndGet, 0, 1, DAYS);

    pool.shutdown();

    assertThat(periodic).isCancelled();
    assertThat(periodicAndDue).isCancelled();
    assertThatThrownBy(() -> timers.schedule(NOTHING, 1, DAYS))
        .isInstanceOf(RejectedExecutionException.class);
    finish(pool);
    assertThat(delayed.get()).isEqualTo(1);
    assertThat(runs).hasValue(0);
  }

  @Test
  void delayedPolicyCancelsOnlyWhatIsNotDueAndWorksAfterShutdown() throws Exception {
    occupy(pool, 1);
    Future<Integer> due = timers.schedule(() -> 1, 1, NANOSECONDS);
    Future<?> distant = timers.schedule(NOTHING, 1, DAYS);
    pool.shutdown();
    assertThat(distant).isNotDone();

    set(DELAYED, false);

    finish(pool);
    assertThat(distant).isCancelled();
    assertThat(due.get()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void periodicTaskCanOutliveShutdownUntilItIsStopped(boolean byCancel) throws Exception {
    set(PERIODIC, true);
    AtomicInteger runs = new AtomicInteger();
    Future<?> periodic = timers.scheduleWithFixedDelay(runs::incrementAndGet, 0, 1, MILLISECONDS);

    pool.shutdown();

    int before = runs.get();
    waitUntil(() -> runs.get() > before + 20);
    if (byCancel) {
      periodic.cancel(false);
    } else {
      set(PERIODIC, false);
    }
    finish(pool);
    assertThat(periodic).isCancelled();
  }

  @Test
  void cancellingTheLastTimerEndsAShutDownScheduler() throws Exception {
    Future<?> distant = timers.schedule(NOTHING, 1, DAYS);
    pool.shutdown();
    assertThat(pool.awaitTermination(5, MILLISECONDS)).isFalse();
    distant.cancel(false);
    assertThat(pool.awaitTermination(30, SECONDS)).isTrue();
  }

  private void set(String policy, boolean value) throws Exception {
    type.getMethod("set" + policy, boolean.class).invoke(pool, value);
  }

  private boolean get(String policy) throws Exception {
    return (boolean) type.getMethod("get" + policy).invoke(pool);
  }
}
