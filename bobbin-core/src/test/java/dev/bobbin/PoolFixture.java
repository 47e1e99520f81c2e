package dev.bobbin;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.bobbin.internal.futures.UnreadFailures;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** What pool tests share: threads and tasks that can be watched, and an audit after each test. */
abstract class PoolFixture {
  static final Runnable NOTHING = () -> {};

  private static final Logger LOG = Logger.getLogger("dev.bobbin");

  /** The pools that the same test can run on. */
  enum Kind {
    JDK,
    USER_QUEUE,
    OWN_QUEUE
  }

  final List<Thread> threads = new CopyOnWriteArrayList<>();

  /** A test that expects one must take it out: any that is left fails the audit. */
  final Queue<Throwable> uncaught = new ConcurrentLinkedQueue<>();

  final List<LogRecord> logged = new CopyOnWriteArrayList<>();
  final AtomicInteger blocked = new AtomicInteger();
  final ThreadFactory factory = body -> watched(new Thread(body));

  private final CountDownLatch gate = new CountDownLatch(1);
  private final List<ThreadPoolExecutor> pools = new CopyOnWriteArrayList<>();
  private final Handler logCapture =
      new Handler() {
        @Override
        public void publish(LogRecord line) {
          logged.add(line);
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
      };

  @BeforeEach
  void captureLog() {
    LOG.setUseParentHandlers(false);
    LOG.addHandler(logCapture);
  }

  @AfterEach
  void booksBalance() throws InterruptedException {
    try {
      release();
      for (ThreadPoolExecutor pool : pools) {
        finish(pool);
        assertThat(pool.getQueue()).isEmpty();
        assertThat(pool.getPoolSize()).isZero();
        assertThat(pool.getTaskCount()).isEqualTo(pool.getCompletedTaskCount());
      }
      waitUntil(() -> threads.stream().noneMatch(Thread::isAlive));
      assertThat(uncaught).isEmpty();
    } finally {
      LOG.removeHandler(logCapture);
    }
  }

  Thread watched(Thread thread) {
    thread.setUncaughtExceptionHandler((where, failure) -> uncaught.add(failure));
    threads.add(thread);
    return thread;
  }

  <P extends ThreadPoolExecutor> P audited(P pool) {
    pools.add(pool);
    return pool;
  }

  ThreadPoolBuilder builder() {
    return ThreadPool.builder("test").threadFactory(factory);
  }

  ThreadPool pool(ThreadPoolBuilder builder) {
    return audited(builder.build());
  }

  /** Makes a queue-first pool that aborts when full. */
  ThreadPoolExecutor pool(Kind kind, int core, int max, int capacity) {
    BlockingQueue<Runnable> queue =
        capacity == 0 ? new SynchronousQueue<>() : new LinkedBlockingQueue<>(capacity);
    return switch (kind) {
      case JDK -> audited(new ThreadPoolExecutor(core, max, 60, SECONDS, queue, factory));
      case USER_QUEUE -> audited(new ThreadPool(core, max, 60, SECONDS, queue, factory));
      case OWN_QUEUE ->
          pool(builder().threads(core, max).queueCapacity(capacity).growth(Growth.QUEUE_FIRST));
    };
  }

  /** Returns a task that holds its thread until {@link #release} or an interrupt. */
  Runnable blocker() {
    return () -> {
      blocked.incrementAndGet();
      pass(gate);
      blocked.decrementAndGet();
    };
  }

  /** Submits blockers, and waits until all are running. */
  void occupy(ThreadPoolExecutor pool, int count) {
    int target = blocked.get() + count;
    for (int i = 0; i < count; i++) {
      pool.execute(blocker());
    }
    waitUntil(() -> blocked.get() == target);
  }

  /** Submits blockers until one is refused, and returns how many were accepted. */
  int fill(ThreadPoolExecutor pool) {
    for (int accepted = 0; ; accepted++) {
      try {
        pool.execute(blocker());
      } catch (RejectedExecutionException full) {
        return accepted;
      }
    }
  }

  void release() {
    gate.countDown();
  }

  void finish(ThreadPoolExecutor pool) throws InterruptedException {
    release();
    pool.shutdown();
    assertThat(pool.awaitTermination(30, SECONDS)).as("termination of %s", pool).isTrue();
    // As the JVM's exit would. Left to the collector, they would reach the log of a later test.
    UnreadFailures.ALL.reportAll();
  }

  <T> Caller<T> inBackground(Callable<T> call) {
    FutureTask<T> outcome = new FutureTask<>(call);
    Thread thread = watched(new Thread(outcome));
    thread.start();
    return new Caller<>(thread, outcome);
  }

  /** Starts a call that is expected to wait, and returns once it does. */
  <T> Caller<T> waiting(Callable<T> call) {
    Caller<T> caller = inBackground(call);
    waitUntil(() -> isParked(caller.thread));
    return caller;
  }

  record Caller<T>(Thread thread, Future<T> outcome) {
    T result() throws Exception {
      return outcome.get(60, SECONDS);
    }

    Throwable failure() {
      Throwable thrown = catchThrowable(this::result);
      assertThat(thrown).isInstanceOf(ExecutionException.class);
      return thrown.getCause();
    }
  }

  long timesLogged(Throwable failure) {
    return logged.stream().filter(line -> line.getThrown() == failure).count();
  }

  void expectUncaught(Throwable failure) {
    waitUntil(() -> uncaught.remove(failure));
  }

  static Runnable throwing(RuntimeException failure) {
    return () -> {
      throw failure;
    };
  }

  static boolean isParked(Thread thread) {
    Thread.State state = thread.getState();
    return state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
  }

  /** Waits for a latch. An interrupt ends the wait and stays set. */
  static void pass(CountDownLatch latch) {
    try {
      latch.await();
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
    }
  }

  static void waitUntil(Callable<Boolean> condition) {
    Awaitility.await()
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(1))
        .atMost(Duration.ofSeconds(30))
        .until(condition);
  }

  static void waitUntilCollected(Reference<?> reference) {
    waitUntil(() -> {
      System.gc();
      return reference.refersTo(null);
    });
  }
}
