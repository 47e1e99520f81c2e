package dev.bobbin;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.AfterEach;

/** What the tests of timeouts, retries, keys and priorities share. */
abstract class TaskOptionsFixture extends PoolFixture {
  static final Duration SECOND = Duration.ofSeconds(1);
  static final Duration HOUR = Duration.ofHours(1);
  static final Duration INSTANT = Duration.ofNanos(1);

  final ManualTime time = new ManualTime();

  /** The names of the bodies that have started, in order. */
  final List<String> started = new CopyOnWriteArrayList<>();

  final AtomicInteger interrupts = new AtomicInteger();

  private final Semaphore permissionToReturn = new Semaphore(0);

  /** Comes before the audit, so that a test that fails half way leaves nothing waiting. */
  @AfterEach
  void letEverythingEnd() {
    letStubbornReturn();
    time.advance(Duration.ofDays(365));
  }

  /** Describes a pool whose timeouts and back-offs follow {@link #time}. */
  SchedulerBuilder onManualTime() {
    return Scheduler.builder("test").threadFactory(factory).timeSource(time);
  }

  /** Builds the pool and blocks all its threads until {@link #release}. */
  ThreadPool busy(ThreadPoolBuilder builder) {
    ThreadPool pool = pool(builder);
    occupy(pool, pool.getMaximumPoolSize());
    return pool;
  }

  TaskBuilder<String> named(ThreadPool pool, String name) {
    return failing(pool, name, 0);
  }

  /** Describes a task that throws this many times, and then returns its name. */
  TaskBuilder<String> failing(ThreadPool pool, String name, int failures) {
    AtomicInteger attempts = new AtomicInteger();
    return pool.task(() -> {
      started.add(name);
      if (attempts.incrementAndGet() <= failures) {
        throw new IOException("attempt " + attempts);
      }
      return name;
    });
  }

  /** Describes a task that only an interrupt ends. */
  TaskBuilder<String> hanging(ThreadPool pool, String name) {
    return pool.task(() -> {
      started.add(name);
      pass(new CountDownLatch(1));
      interrupts.incrementAndGet();
      return name;
    });
  }

  /** Describes a task that runs until {@link #letStubbornReturn}, and keeps any interrupt set. */
  TaskBuilder<String> stubborn(ThreadPool pool, String name) {
    return pool.task(() -> {
      started.add(name);
      permissionToReturn.acquireUninterruptibly();
      permissionToReturn.release();
      return name;
    });
  }

  void letStubbornReturn() {
    permissionToReturn.release();
  }

  void awaitStarts(int count) {
    waitUntil(() -> started.size() >= count);
  }

  /** Returns once a one-thread pool has done with what it was running, and what it had queued. */
  static void flush(ThreadPool pool) throws Exception {
    pool.task(NOTHING).priority(Priority.LOW).submit().get(30, SECONDS);
  }

  /** Submits to a one-thread pool, and returns once the first attempt has failed. */
  Task<String> backingOff(ThreadPool pool, TaskBuilder<String> failing) throws Exception {
    Task<String> task = failing.retry(Retry.attempts(2).backOff(HOUR, HOUR)).submit();
    flush(pool);
    return task;
  }

  static Retry atOnce(int attempts) {
    return Retry.attempts(attempts).backOff(Duration.ZERO, Duration.ZERO);
  }

  static <T> T resultOf(Future<T> task) throws Exception {
    return task.get(30, SECONDS);
  }

  static AbstractThrowableAssert<?, ?> assertFailureOf(Future<?> task) {
    return assertThat(catchThrowable(() -> resultOf(task)))
        .isInstanceOf(ExecutionException.class)
        .cause();
  }
}
