package dev.bobbin;

import java.lang.reflect.Field;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The programs that {@link ExitTest} runs, each in a JVM of its own. */
final class ExitPrograms {
  private static final Logger LOG = Logger.getLogger("dev.bobbin");
  private static final Callable<Object> FAILING =
      () -> {
        throw new IllegalStateException("planned");
      };

  /** Keeps a future from the collector. */
  private static Future<?> kept;

  private ExitPrograms() {}

  public static void main(String[] program) throws Exception {
    ExitPrograms.class.getDeclaredMethod(program[0]).invoke(null);
  }

  static void readAfterClose() throws Exception {
    int hooks = shutdownHooks();
    try (ThreadPool pool = Pools.fixed("job", 1)) {
      kept = pool.submit(FAILING);
    }
    System.out.println("hooks while unread: " + (shutdownHooks() - hooks));
    try {
      kept.get();
    } catch (ExecutionException expected) {
      System.out.println("hooks once read: " + (shutdownHooks() - hooks));
    }
    awaitNoThreadOfBobbin();
  }

  static void neverRead() {
    try (ThreadPool pool = Pools.fixed("job", 1)) {
      kept = pool.submit(FAILING);
    }
  }

  static void exitWithALivePool() throws Exception {
    ThreadPool pool = Pools.fixed("job", 1);
    kept = pool.submit(FAILING);
    pool.awaitIdle(Duration.ofMinutes(1));
    System.exit(0);
  }

  static void collectedJustBeforeExit() {
    neverRead();
    kept = null;
    System.gc();
  }

  static void failDuringExit() {
    Runtime.getRuntime().addShutdownHook(new Thread(ExitPrograms::neverRead));
  }

  static void stagesLeftByStopAllOnExit() throws Exception {
    PoolManager pools = new PoolManager();
    ThreadPool pool = pools.create("job", Pools::single);
    CountDownLatch running = new CountDownLatch(1);
    kept =
        pool.submit(() -> {
          running.countDown();
          return new CompletableFuture<>().get();
        });
    running.await();
    for (int i = 0; i < 3; i++) {
      CompletableFuture.runAsync(() -> {}, pool);
    }
    pools.stopAllOnExit(Duration.ZERO);
    System.exit(0);
  }

  static void taskOnAWorkerFromTheTimerThread() throws Exception {
    CountDownLatch started = new CountDownLatch(1);
    Thread main = Thread.currentThread();
    Scheduler scheduler = Scheduler.builder("job").threads(1, 2).threadFactory(Thread::new).build();
    Future<Thread> first =
        scheduler.submit(() -> {
          started.await();
          return Thread.currentThread();
        });
    Callable<Void> last =
        () -> {
          started.countDown();
          main.join();
          first.get().join();
          System.out.println("daemon: " + Thread.currentThread().isDaemon());
          return null;
        };
    scheduler.schedule(last, Duration.ofMillis(1));
    started.await();
    scheduler.shutdown();
  }

  static void manyFailuresInOnePool() {
    failUnreadWithASlowLog(1, 150_000);
  }

  static void manyFailuresInManyPools() {
    failUnreadWithASlowLog(3_000, 50);
  }

  private static void failUnreadWithASlowLog(int pools, int failuresEach) {
    AtomicLong samples = new AtomicLong();
    AtomicLong reported = new AtomicLong();
    LOG.setUseParentHandlers(false);
    LOG.addHandler(slowHandler(samples, reported));
    ThreadPoolBuilder builder =
        ThreadPool.builder("job").queueCapacity(1_000).whenFull(Overflow.block());
    for (int made = 0; made < pools; made++) {
      try (ThreadPool pool = builder.build()) {
        for (int i = 0; i < failuresEach; i++) {
          pool.submit(FAILING);
        }
      }
    }
    while (reported.get() < pools * failuresEach) {
      System.gc();
      LockSupport.parkNanos(10_000_000);
    }
    System.out.printf("reported %s%nsamples %s%n", reported, samples);
  }

  private static Handler slowHandler(AtomicLong samples, AtomicLong reported) {
    Pattern counted = Pattern.compile("ran (\\d+) more");
    return new Handler() {
      @Override
      public void publish(LogRecord line) {
        LockSupport.parkNanos(1_000_000);
        Matcher count = counted.matcher(line.getMessage());
        samples.addAndGet(line.getThrown() == null ? 0 : 1);
        reported.addAndGet(count.find() ? Long.parseLong(count.group(1)) : 1);
      }

      @Override
      public void flush() {}

      @Override
      public void close() {}
    };
  }

  private static int shutdownHooks() throws ReflectiveOperationException {
    Field hooks = Class.forName("java.lang.ApplicationShutdownHooks").getDeclaredField("hooks");
    hooks.setAccessible(true);
    return (int)
        ((Map<?, ?>) hooks.get(null))
            .keySet().stream().filter(hook -> ((Thread) hook).getName().contains("bobbin")).count();
  }

  private static void awaitNoThreadOfBobbin() throws InterruptedException {
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread.getName().startsWith("bobbin")) {
        thread.join();
      }
    }
  }
}
