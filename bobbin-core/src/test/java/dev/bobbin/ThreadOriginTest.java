package dev.bobbin;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a pool's threads take from its creator, from whoever starts them, and from their tasks. */
class ThreadOriginTest extends TaskOptionsFixture {
  private static final Callable<ClassLoader> LOADER =
      () -> Thread.currentThread().getContextClassLoader();

  /** All that {@code new Thread} takes from its caller. */
  private record Traits(boolean daemon, int priority, ThreadGroup group, ClassLoader loader) {
    static Traits current() {
      Thread own = Thread.currentThread();
      return new Traits(
          own.isDaemon(), own.getPriority(), own.getThreadGroup(), own.getContextClassLoader());
    }
  }

  // Class loaders

  @ParameterizedTest
  @ValueSource(strings = {"unused", "idle", "idle on a user's queue", "with timers pending"})
  void creatorsLoaderIsCollectedWhileThePoolLives(String state) throws Exception {
    ClassLoader loader = newLoader();
    ThreadPool pool =
        audited(
            with(
                loader,
                () ->
                    state.endsWith("queue")
                        ? new ThreadPool(1, 1, 1, SECONDS, new LinkedBlockingQueue<>())
                        : Pools.scheduled("test", 1)));
    if (!state.equals("unused")) {
      assertThat(pool.submit(() -> new WeakReference<>(LOADER.call())).get().get())
          .isSameAs(loader);
    }
    if (state.equals("with timers pending")) {
      ((Scheduler) pool).scheduleAtFixedRate(NOTHING, HOUR, HOUR);
      pool.task(NOTHING).timeout(HOUR).submit().get();
    }
    Reference<?> weak = new WeakReference<>(loader);
    loader = null;

    waitUntilCollected(weak);

    assertThat(pool.submit(LOADER).get()).isSameAs(ThreadPool.class.getClassLoader());
  }

  @Test
  void loaderOfTheSubmitterThatSetsTheFirstTimeoutIsCollected() throws Exception {
    ThreadPool pool = audited(Pools.fixed("test", 1));
    ClassLoader loader = newLoader();
    with(loader, () -> pool.task(NOTHING).timeout(HOUR).submit().get());
    Reference<?> weak = new WeakReference<>(loader);
    loader = null;

    waitUntilCollected(weak);

    assertThat(pool.getPoolSize()).isOne();
  }

  @Test
  void loaderThatOnlyTheFactorysThreadHoldsStays() throws Exception {
    ThreadPool pool =
        pool(
            builder()
                .threads(1)
                .threadFactory(body -> {
                  Thread thread = factory.newThread(body);
                  thread.setContextClassLoader(newLoader());
                  return thread;
                }));
    Reference<?> first = pool.submit(() -> new WeakReference<>(LOADER.call())).get();

    waitUntil(() -> isParked(threads.get(0)));
    waitUntilCollected(new WeakReference<>(new Object()));

    assertThat(pool.submit(LOADER).get()).isInstanceOf(URLClassLoader.class).isSameAs(first.get());
  }

  @ParameterizedTest
  @EnumSource(names = {"USER_QUEUE", "OWN_QUEUE"})
  void loaderThatATaskLeavesIsNeitherKeptNorSeenByTheNext(Kind kind) throws Exception {
    ThreadPoolExecutor pool = pool(kind, 1, 1, 10);
    ClassLoader own = pool.submit(LOADER).get();

    waitUntilCollected(pool.submit(ThreadOriginTest::leaveALoader).get());

    assertThat(pool.submit(LOADER).get()).isSameAs(own);
  }

  @Test
  void tasksInsideOneAnotherKeepTheirLoadersApart() throws Exception {
    ThreadPool pool = pool(builder().threads(1).helpWhileWaiting());
    ClassLoader own = pool.submit(LOADER).get();
    ClassLoader outer = newLoader();

    Future<List<ClassLoader>> seen =
        pool.submit(() -> {
          Thread.currentThread().setContextClassLoader(outer);
          ClassLoader inside = pool.submit(LOADER).get();
          pool.submit(ThreadOriginTest::leaveALoader).get();
          return List.of(inside, LOADER.call());
        });

    assertThat(seen.get()).containsExactly(own, outer);
  }

  @Test
  void loaderThatATaskLeavesDoesNotStayWithTheCallerThatRanIt() throws Exception {
    ThreadPool pool = busy(builder().threads(1).queueCapacity(0).whenFull(Overflow.callerRuns()));
    ClassLoader own = LOADER.call();

    pool.submit(ThreadOriginTest::leaveALoader).get();

    assertThat(LOADER.call()).isSameAs(own);
  }

  // Thread groups

  @Test
  void workersAreInTheCreatorsGroupWhileItLasts() throws Exception {
    ThreadGroup group = new ThreadGroup("job");
    ThreadPool pool = audited(on(group, thread -> {}, () -> Pools.fixed("test", 1)));

    assertThat(pool.submit(Traits::current).get().group()).isSameAs(group);
  }

  // Who starts a worker

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void workerFromTheTimerThreadIsLikeOneFromTheSubmitter(boolean daemon) throws Exception {
    Scheduler scheduler =
        audited(Scheduler.builder("test").threads(1, 2).threadFactory(Thread::new).build());

    List<Traits> both =
        onOddThread(
            daemon,
            () -> {
              occupy(scheduler, 1);
              return List.of(
                  Traits.current(), resultOf(scheduler.schedule(Traits::current, INSTANT)));
            });

    assertThat(both.get(1)).isEqualTo(both.get(0));
  }

  @Test
  void workerFromTheAlarmThreadOfAnotherPoolIsLikeOneFromTheCreator() throws Exception {
    List<Traits> expected = new ArrayList<>();
    ThreadPool other =
        onOddThread(
            false,
            () -> {
              expected.add(Traits.current());
              return pool(builder().threadFactory(Thread::new));
            });
    CompletableFuture<Future<Traits>> seen = new CompletableFuture<>();
    named(busy(onManualTime().threads(1)), "late")
        .timeout(SECOND)
        .submit()
        .onComplete((result, failure) -> seen.complete(other.submit(Traits::current)));

    time.advance(SECOND);

    assertThat(expected).containsExactly(resultOf(resultOf(seen)));
  }

  @Test
  void workerFromAWorkerTakesNothingThatItsTaskSet() throws Exception {
    ThreadPool pool = pool(builder().threads(2).threadFactory(Thread::new));

    Future<List<Traits>> both =
        pool.submit(() -> {
          Traits own = Traits.current();
          leaveALoader();
          Thread.currentThread().setPriority(Thread.MIN_PRIORITY);
          Traits changed = Traits.current();
          Traits started = resultOf(pool.submit(Traits::current));
          assertThat(Traits.current()).isEqualTo(changed);
          return List.of(own, started);
        });

    assertThat(both.get().get(1)).isEqualTo(both.get().get(0));
  }

  @Test
  void factoryThatThrowsForTheTimerThreadIsLogged() {
    RuntimeException failure = new IllegalStateException("no more threads");
    Scheduler scheduler =
        audited(
            Scheduler.builder("test")
                .threads(1, 2)
                .threadFactory(body -> {
                  if (!threads.isEmpty()) {
                    throw failure;
                  }
                  return factory.newThread(body);
                })
                .build());
    occupy(scheduler, 1);

    Future<?> timer = scheduler.schedule(NOTHING, INSTANT);

    waitUntil(() -> timesLogged(failure) == 1);
    release();
    waitUntil(timer::isDone);
  }

  private static ClassLoader newLoader() {
    return new URLClassLoader(new URL[0]);
  }

  private static Reference<ClassLoader> leaveALoader() {
    ClassLoader loader = newLoader();
    Thread.currentThread().setContextClassLoader(loader);
    return new WeakReference<>(loader);
  }

  private static <T> T with(ClassLoader loader, Callable<T> job) throws Exception {
    ClassLoader own = LOADER.call();
    Thread.currentThread().setContextClassLoader(loader);
    try {
      return job.call();
    } finally {
      Thread.currentThread().setContextClassLoader(own);
    }
  }

  private static <T> T onOddThread(boolean daemon, Callable<T> job) throws Exception {
    Consumer<Thread> odd =
        thread -> {
          thread.setDaemon(daemon);
          thread.setPriority(Thread.MAX_PRIORITY);
          thread.setContextClassLoader(newLoader());
        };
    return on(new ThreadGroup("odd"), odd, job);
  }

  private static <T> T on(ThreadGroup group, Consumer<Thread> setUp, Callable<T> job)
      throws Exception {
    FutureTask<T> outcome = new FutureTask<>(job);
    Thread thread = new Thread(group, outcome);
    setUp.accept(thread);
    thread.start();
    thread.join();
    return outcome.get();
  }
}
