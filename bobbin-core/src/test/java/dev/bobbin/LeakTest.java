package dev.bobbin;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Nothing passes from one task to the next, and memory follows what is queued. */
class LeakTest extends PoolFixture {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  @ParameterizedTest
  @EnumSource(names = {"USER_QUEUE", "OWN_QUEUE"})
  void noInterruptReachesTheNextTask(Kind kind) throws Exception {
    ThreadPoolExecutor pool = pool(kind, 1, 1, 10);
    for (int i = 0; i < 20_000; i++) {
      pool.execute(() -> Thread.currentThread().interrupt());
      Future<?> cancelled = pool.submit(Thread::yield);
      Future<Boolean> next =
          pool.submit(() -> {
            Thread.yield();
            return Thread.interrupted();
          });
      cancelled.cancel(true);
      // Rouses the worker, which on a user's queue takes an interrupt.
      pool.allowCoreThreadTimeOut(i % 2 == 0);
      assertThat(next.get()).isFalse();
    }
  }

  @Test
  void workerInheritsNothingFromTheSubmitterThatStartedIt() throws Exception {
    ThreadPool pool = audited(ThreadPool.builder("clean").threads(1).build());
    InheritableThreadLocal<String> user = new InheritableThreadLocal<>();
    Thread submitter =
        new Thread(() -> {
          user.set("first user");
          pool.execute(NOTHING);
        });
    submitter.setContextClassLoader(new URLClassLoader(new URL[0]));
    submitter.setDaemon(true);
    submitter.setPriority(Thread.MIN_PRIORITY);
    submitter.start();
    submitter.join();

    Thread worker = pool.submit(Thread::currentThread).get();

    assertThat(pool.submit(user::get).get()).isNull();
    assertThat(worker.getName()).isEqualTo("clean-1");
    assertThat(worker.isDaemon()).isFalse();
    assertThat(worker.getPriority()).isEqualTo(Thread.NORM_PRIORITY);
    assertThat(worker.getContextClassLoader()).isSameAs(getClass().getClassLoader());
  }

  @Test
  void workerDoesNotHoldTheLoaderOfTheCodeThatStartedIt() throws Exception {
    ThreadPool pool = audited(ThreadPool.builder("clean").threads(1).build());
    waitUntilCollected(submitFromAnotherLoader(pool));
    assertThat(pool.getPoolSize()).isEqualTo(1);
  }

  /** Public, as it is loaded a second time by a loader of its own. */
  public static final class Plugin {
    public static void submit(ExecutorService pool, Runnable task) {
      pool.execute(task);
    }
  }

  private static Reference<?> submitFromAnotherLoader(ThreadPool pool) throws Exception {
    URL classes = Plugin.class.getProtectionDomain().getCodeSource().getLocation();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {classes}, null)) {
      loader
          .loadClass(Plugin.class.getName())
          .getMethod("submit", ExecutorService.class, Runnable.class)
          .invoke(null, pool, NOTHING);
      return new WeakReference<>(loader);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"USER_QUEUE", "OWN_QUEUE"})
  void finishedTaskIsUnreachable(Kind kind) {
    ThreadPoolExecutor pool = pool(kind, 1, 1, 10);
    waitUntilCollected(handOver(pool::execute));
    waitUntilCollected(handOver(pool::execute));
    assertThat(pool.getPoolSize()).isEqualTo(1);
  }

  @ParameterizedTest
  @EnumSource(names = {"USER_QUEUE", "OWN_QUEUE"})
  void retiredThreadIsUnreachable(Kind kind) throws Exception {
    ThreadPoolExecutor pool = pool(kind, 0, 1, 10);
    pool.setKeepAliveTime(1, MILLISECONDS);
    Reference<Thread> worker = pool.submit(() -> new WeakReference<>(Thread.currentThread())).get();
    waitUntil(() -> threads.stream().noneMatch(Thread::isAlive));
    threads.clear();

    waitUntilCollected(worker);

    assertThat(pool.getCompletedTaskCount()).isOne();
  }

  @Test
  void taskLetsGoOfItsBodyWhenDoneOrCancelled() {
    ThreadPool pool = pool(builder().threads(1));
    List<Future<?>> kept = new ArrayList<>();
    waitUntilCollected(handOver(body -> kept.add(pool.submit(body))));
    occupy(pool, 1);

    waitUntilCollected(handOver(body -> pool.submit(body).cancel(false)));

    assertThat(kept).hasSize(1);
    assertThat(pool.getQueue()).isEmpty();
  }

  @Test
  void readerThatTimedOutIsForgotten() throws Exception {
    Future<?> task = pool(builder()).submit(blocker());
    Thread reader = new Thread(new FutureTask<>(() -> task.get(1, MILLISECONDS)));
    reader.start();
    reader.join();
    Reference<Thread> weak = new WeakReference<>(reader);
    reader = null;

    waitUntilCollected(weak);

    assertThat(task).isNotDone();
  }

  @Test
  void emptyPoolOfAMillionPlacesIsSmall() {
    ThreadPoolBuilder builder = builder().queueCapacity(1_000_000);
    assertThat(bytesEach(10, () -> pool(builder))).isLessThan(32 * 1024);
  }

  @Test
  void executeAllocatesASlotAndSubmitOneObjectMore() {
    ThreadPool pool = pool(builder().threads(1).queueCapacity(1_000_000));
    occupy(pool, 1);
    assertThat(bytesEach(100_000, () -> pool.execute(NOTHING))).isLessThanOrEqualTo(8);
    assertThat(bytesEach(100_000, () -> pool.submit(NOTHING))).isLessThanOrEqualTo(8 + 40);
  }

  private static double bytesEach(int times, Runnable action) {
    action.run();
    long before = THREADS.getCurrentThreadAllocatedBytes();
    for (int i = 0; i < times; i++) {
      action.run();
    }
    return (double) (THREADS.getCurrentThreadAllocatedBytes() - before) / times;
  }

  private static Reference<Runnable> handOver(Consumer<Runnable> taker) {
    Runnable task = new AtomicInteger()::incrementAndGet;
    taker.accept(task);
    return new WeakReference<>(task);
  }
}
