package dev.bobbin.servers;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.bobbin.PoolStats;
import dev.bobbin.ThreadPool;
import dev.bobbin.ThreadPoolBuilder;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;

/** Work that waits at a gate, and an audit of that work and of the pool after each test. */
abstract class Fixture {
  static final Duration PATIENCE = Duration.ofSeconds(30);
  static final String LOOPBACK = "127.0.0.1";

  /** The name of each piece of work that has begun. */
  final Queue<String> begun = new ConcurrentLinkedQueue<>();

  final Queue<String> interrupted = new ConcurrentLinkedQueue<>();
  ThreadPool pool;

  /** The accepted tasks that a library is expected to take back with {@code shutdownNow}. */
  int handedBack;

  private final Queue<Thread> workers = new ConcurrentLinkedQueue<>();
  private final CountDownLatch gate = new CountDownLatch(1);
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  /** Describes a pool as the manual does. */
  static ThreadPoolBuilder unbounded(int maxThreads) {
    return ThreadPool.builder("tested").threads(1, maxThreads).queueCapacity(Integer.MAX_VALUE);
  }

  /** Returns the name once the gate is open. */
  String work(String name) {
    workers.add(Thread.currentThread());
    begun.add(name);
    try {
      gate.await();
      return name;
    } catch (InterruptedException stopped) {
      interrupted.add(name);
      throw new IllegalStateException(stopped);
    }
  }

  void openGate() {
    gate.countDown();
  }

  void closing(AutoCloseable resource) {
    opened.push(resource);
  }

  /** Starts pieces of work, one after another, that are named by their place in the list. */
  static List<Future<String>> startEach(int count, Function<String, Future<String>> start) {
    return names(count).stream().map(start).toList();
  }

  void awaitLoad(int running, int queued) {
    until(() -> begun.size() == running && pool.getQueueSize() >= queued);
  }

  static void assertEachAnswered(List<Future<String>> answers) throws Exception {
    List<String> texts = new ArrayList<>();
    for (Future<String> answer : answers) {
      texts.add(get(answer));
    }
    assertThat(texts).isEqualTo(names(answers.size()));
  }

  static <T> T get(Future<T> future) throws Exception {
    return future.get(PATIENCE.toSeconds(), SECONDS);
  }

  static <T> Future<T> inBackground(Callable<T> body) {
    FutureTask<T> future = new FutureTask<>(body);
    new Thread(future).start();
    return future;
  }

  static void until(Callable<Boolean> condition) {
    await().pollInterval(Duration.ofMillis(2)).atMost(PATIENCE).until(condition);
  }

  private static List<String> names(int count) {
    return IntStream.range(0, count).mapToObj(String::valueOf).toList();
  }

  @AfterEach
  void booksBalance() throws Exception {
    openGate();
    for (AutoCloseable resource : opened) {
      resource.close();
    }
    pool.shutdown();
    assertThat(pool.awaitTermination(PATIENCE.toSeconds(), SECONDS)).isTrue();

    PoolStats stats = pool.stats();
    assertThat(stats.accepted()).isEqualTo(stats.completed() + stats.dropped() + handedBack);
    assertThat(begun).doesNotHaveDuplicates();
    assertThat(workers).allMatch(thread -> thread.getName().startsWith("tested-"));
    until(() -> workers.stream().noneMatch(Thread::isAlive));
  }
}
