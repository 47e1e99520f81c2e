package dev.bobbin;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A monitor is told of each task and thread, with true times, and can do no harm. */
class MonitorTest extends TaskOptionsFixture {
  private static final long A_WHILE_NANOS = 20_000_000;

  private final Log log = new Log();

  private record Run(long waitNanos, long runNanos, Throwable failure) {}

  private static final class Log implements PoolMonitor {
    final List<String> events = new CopyOnWriteArrayList<>();
    final Map<Runnable, Run> runs = new ConcurrentHashMap<>();

    @Override
    public void taskAccepted(ThreadPool pool, Runnable task) {
      events.add("accepted");
    }

    @Override
    public void taskRefused(ThreadPool pool, Runnable task) {
      events.add("refused");
    }

    @Override
    public void taskStarted(ThreadPool pool, Runnable task, long waitNanos) {
      events.add("started");
    }

    @Override
    public void taskEnded(
        ThreadPool pool, Runnable task, long waitNanos, long runNanos, Throwable failure) {
      events.add("ended");
      runs.put(task, new Run(waitNanos, runNanos, failure));
    }

    @Override
    public void threadStarted(ThreadPool pool, Thread thread) {
      events.add("thread started");
    }

    @Override
    public void threadEnded(ThreadPool pool, Thread thread) {
      events.add("thread ended");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"USER_QUEUE", "OWN_QUEUE"})
  void isToldOfEachTaskAndThread(Kind kind) throws Exception {
    ThreadPool pool = monitored(kind, 1);
    occupy(pool, 1);
    pool.execute(NOTHING);
    assertThatThrownBy(() -> pool.execute(NOTHING)).isInstanceOf(RejectedExecutionException.class);

    finish(pool);

    assertThat(log.events).filteredOn("accepted"::equals).hasSize(2);
    assertThat(log.events)
        .filteredOn(event -> !event.equals("accepted"))
        .containsExactly(
            "thread started", "started", "refused", "ended", "started", "ended", "thread ended");
  }

  @ParameterizedTest
  @EnumSource(names = {"USER_QUEUE", "OWN_QUEUE"})
  void waitAndRunAreToldApart(Kind kind) throws Exception {
    ThreadPool pool = monitored(kind, 10);
    Runnable slow = blocker();
    pool.execute(slow);
    waitUntil(() -> blocked.get() == 1);
    long beforeEarly = System.nanoTime();
    Future<?> early = pool.submit(NOTHING);
    letAWhilePass();
    long beforeLate = System.nanoTime();
    pool.execute(NOTHING);

    finish(pool);

    long end = System.nanoTime();
    assertThat(log.runs.get(slow).runNanos).isGreaterThanOrEqualTo(A_WHILE_NANOS);
    assertThat(log.runs.get(early).waitNanos).isBetween(A_WHILE_NANOS, end - beforeEarly);
    assertThat(log.runs.get(early).runNanos).isLessThan(end - beforeLate);
    assertThat(log.runs.get(NOTHING).waitNanos).isBetween(1L, end - beforeLate);
  }

  @ParameterizedTest
  @EnumSource(names = {"USER_QUEUE", "OWN_QUEUE"})
  void taskThatWasQueuedEarlierWaitsFromWhenTheMonitorCame(Kind kind) throws Exception {
    ThreadPool pool = (ThreadPool) pool(kind, 1, 1, 10);
    occupy(pool, 1);
    pool.execute(NOTHING);
    pool.setMonitor(log);
    letAWhilePass();
    finish(pool);
    assertThat(log.runs.get(NOTHING).waitNanos).isGreaterThanOrEqualTo(A_WHILE_NANOS);
  }

  @Test
  void waitIncludesTheTimeBehindAKeyInEveryLane() throws Exception {
    ThreadPool pool = pool(builder().threads(2).monitor(log));
    pool.task(blocker()).key("key").submit();
    List<Task<String>> behind =
        List.of(Priority.values()).stream()
            .map(priority -> named(pool, "behind").key("key").priority(priority).submit())
            .toList();
    assertThat(pool.getQueue().toArray()).hasSize(3);
    letAWhilePass();

    finish(pool);

    assertThat(behind).allMatch(task -> log.runs.get(task).waitNanos >= A_WHILE_NANOS);
  }

  @Test
  void usersQueueHoldsTheVeryTasksAndKeepsNoneThatIsTakenOut() throws Exception {
    var queue = new PriorityBlockingQueue<Runnable>(1, Comparator.comparing(Runnable::hashCode));
    ThreadPool pool = audited(new ThreadPool(1, 1, 0, SECONDS, queue, factory));
    pool.setMonitor(log);
    occupy(pool, 1);
    Runnable task = new AtomicInteger()::incrementAndGet;
    Reference<Runnable> weak = new WeakReference<>(task);
    pool.execute(task);

    assertThat(queue.poll() == task).isTrue();

    task = null;
    waitUntilCollected(weak);
  }

  @Test
  void endTellsWhatATaskFailedWith() throws Exception {
    ThreadPool pool = pool(builder().monitor(log).context(TaskContext.of(new ThreadLocal<>())));
    RuntimeException failure = new IllegalStateException();
    Runnable executed = throwing(failure);
    pool.execute(executed);
    Future<?> submitted = pool.submit(throwing(failure));
    pool.execute(NOTHING);

    finish(pool);

    assertThat(log.runs.get(executed).failure).isSameAs(failure);
    assertThat(log.runs.get(submitted).failure).isSameAs(failure);
    assertThat(log.runs.get(NOTHING).failure).isNull();
    expectUncaught(failure);
    assertThat(timesLogged(failure)).as("a monitor is no reader of the future").isOne();
  }

  @Test
  void taskThatWasCancelledInTheQueueNeverStarts() throws Exception {
    ThreadPool pool = busy(builder().threads(1));
    pool.setMonitor(log);
    pool.submit(NOTHING).cancel(false);
    finish(pool);
    assertThat(log.events).containsExactly("accepted", "thread ended");
  }

  @Test
  void timerIsAcceptedOnceAndEachOfItsRunsIsTimed() throws Exception {
    Scheduler timers = audited(onManualTime().threads(1).monitor(log).build());
    timers.scheduleAtFixedRate(NOTHING, SECOND, SECOND);
    time.advance(SECOND.multipliedBy(3));
    waitUntil(() -> log.events.stream().filter("ended"::equals).count() == 3);
    assertThat(log.events).containsOnlyOnce("accepted");
  }

  @Test
  void lastMonitorWinsAndThoseAddedStay() throws Exception {
    Log first = new Log();
    Log added = new Log();
    Log removed = new Log();
    ThreadPool pool = pool(builder().monitor(log).monitor(first));
    assertThat(pool.getMonitor()).isSameAs(first);
    pool.addMonitor(added);
    pool.addMonitor(removed);
    pool.removeMonitor(removed);
    pool.setMonitor(log);

    pool.execute(NOTHING);
    finish(pool);

    assertThat(pool.getMonitor()).isSameAs(log);
    assertThat(log.events).hasSize(5).containsExactlyInAnyOrderElementsOf(added.events);
    assertThat(first.events).isEmpty();
    assertThat(removed.events).isEmpty();
  }

  @Test
  void noneIsTheDefaultAndNullIsRefused() {
    ThreadPool pool = pool(builder());
    assertThat(pool.getMonitor()).isSameAs(PoolMonitor.NONE);
    assertThat(pool.getMonitor().andThen(log)).isSameAs(log);
    assertThatNullPointerException()
        .isThrownBy(() -> pool.setMonitor(null))
        .withMessageContaining("PoolMonitor.NONE");
  }

  @Test
  void monitorThatThrowsIsLoggedOnceAndHarmsNothing() throws Exception {
    Error broken = new AssertionError("broken");
    PoolMonitor throwing =
        (PoolMonitor)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {PoolMonitor.class},
                (proxy, method, arguments) -> {
                  if (method.getName().equals("equals")) {
                    return proxy == arguments[0];
                  }
                  throw broken;
                });
    ThreadPool pool = pool(builder().threads(1).monitor(new Log().andThen(throwing).andThen(log)));

    assertThat(resultOf(named(pool, "first").submit())).isEqualTo("first");
    assertThat(resultOf(named(pool, "second").submit())).isEqualTo("second");
    finish(pool);
    assertThatThrownBy(() -> pool.execute(NOTHING)).hasMessageContaining("shut down");

    assertThat(log.events).hasSize(9);
    assertThat(timesLogged(broken)).isOne();
    assertThat(threads).hasSize(1);
  }

  private ThreadPool monitored(Kind kind, int capacity) {
    ThreadPool pool = (ThreadPool) pool(kind, 1, 1, capacity);
    pool.setMonitor(log);
    return pool;
  }

  private static void letAWhilePass() {
    long start = System.nanoTime();
    waitUntil(() -> System.nanoTime() - start >= A_WHILE_NANOS);
  }

  @ParameterizedTest
  @EnumSource(names = {"USER_QUEUE", "OWN_QUEUE"})
  void slowMonitorHoldsUpNoOtherBlockedSubmitter(Kind kind) throws Exception {
    ThreadPool pool = (ThreadPool) pool(kind, 1, 1, 1);
    pool.setRejectedExecutionHandler(Overflow.block());
    occupy(pool, 1);
    pool.execute(NOTHING);
    CountDownLatch secondIsIn = new CountDownLatch(1);
    Runnable first = () -> {};
    pool.setMonitor(
        new PoolMonitor() {
          @Override
          public void taskAccepted(ThreadPool source, Runnable task) {
            if (task == first) {
              pass(secondIsIn);
            }
          }
        });
    Caller<?> slow = waiting(Executors.callable(() -> pool.execute(first)));
    Caller<?> second = waiting(Executors.callable(() -> pool.execute(secondIsIn::countDown)));

    release();

    assertThat(second.result()).isNull();
    assertThat(slow.result()).isNull();
  }

  @Test
  void taskThatWasRemovedAndComesAgainWaitsFromThen() throws Exception {
    ThreadPool pool = monitored(Kind.USER_QUEUE, 10);
    occupy(pool, 1);
    pool.execute(NOTHING);
    pool.remove(NOTHING);
    letAWhilePass();
    long again = System.nanoTime();
    pool.execute(NOTHING);
    finish(pool);
    assertThat(log.runs.get(NOTHING).waitNanos).isLessThan(System.nanoTime() - again);
  }
}
