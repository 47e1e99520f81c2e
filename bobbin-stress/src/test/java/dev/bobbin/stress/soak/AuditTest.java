package dev.bobbin.stress.soak;

import static java.util.concurrent.TimeUnit.DAYS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.bobbin.Growth;
import dev.bobbin.ThreadPool;
import java.io.PrintWriter;
import java.io.Writer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The soak fails, and says why, when a pool is at fault. */
class AuditTest {
  private static final Duration SHORT_PATIENCE = Duration.ofMillis(150);
  private static final Duration LONG_PATIENCE = Duration.ofMinutes(1);
  private static final Recipe RECIPE =
      new Recipe(
          Recipe.Kind.USER_QUEUE,
          2,
          2,
          Integer.MAX_VALUE,
          Duration.ofDays(1),
          Growth.QUEUE_FIRST,
          Extras.NONE);

  private final Semaphore endOfTest = new Semaphore(0);

  @AfterEach
  void releaseStrayThreads() {
    endOfTest.release(Integer.MAX_VALUE);
  }

  @Test
  void lostTaskIsCaught() {
    assertCaught(
        "waiting for the fate of ExecutedProbe",
        () ->
            new FaultyPool() {
              @Override
              public void execute(Runnable task) {
                if (!strikes(task)) {
                  super.execute(task);
                }
              }
            });
  }

  @Test
  void taskThatRunsTwiceIsCaught() {
    assertCaught(
        "met two fates: ran, then ran",
        () ->
            new FaultyPool() {
              @Override
              protected void afterExecute(Runnable task, Throwable failure) {
                if (strikes(task)) {
                  task.run();
                }
              }
            });
  }

  @Test
  void taskDroppedByNoRuleIsCaught() {
    assertCaught(
        "fate dropped] met a fate that no rule in force allows",
        () ->
            new FaultyPool() {
              @Override
              public void execute(Runnable task) {
                if (task instanceof ExecutedProbe probe) {
                  probe.cancel(false);
                } else {
                  super.execute(task);
                }
              }
            });
  }

  @Test
  void futureLeftOpenIsCaught() {
    assertCaught(
        "waiting for the end of the future of SubmittedProbe",
        () ->
            new FaultyPool() {
              @Override
              protected <T> RunnableFuture<T> newTaskFor(Callable<T> body) {
                return new FutureTask<>(body) {
                  @Override
                  protected void set(T result) {}
                };
              }
            });
  }

  @Test
  void threadLeftBehindIsCaught() {
    assertCaught(
        "waiting for the end of the threads",
        () ->
            new FaultyPool() {
              @Override
              protected void terminated() {
                getThreadFactory().newThread(endOfTest::acquireUninterruptibly).start();
              }
            });
  }

  @Test
  void strayInterruptIsCaught() {
    assertCaught(
        "got an interrupt that was not meant for it",
        () ->
            new FaultyPool() {
              @Override
              protected void beforeExecute(Thread thread, Runnable task) {
                thread.interrupt();
              }
            });
  }

  @Test
  void countThatIsTooHighIsCaught() {
    assertCaught(
        "getCompletedTaskCount is",
        () ->
            new FaultyPool() {
              @Override
              public long getCompletedTaskCount() {
                return super.getCompletedTaskCount() + 1;
              }
            });
  }

  @Test
  void groupThatRunsPastItsLimitIsCaught() {
    assertCaught(
        "ran past its group's limit of 1",
        new Overload(new Overload.Groups(1, Integer.MAX_VALUE, false), null, null),
        () -> ThreadPool.builder("lax").threads(4).groupLimits(2, Integer.MAX_VALUE).build());
  }

  @Test
  void startsPastTheRateLimitAreCaught() {
    Duration per = Duration.ofMillis(5);
    assertCaught(
        "windows of Rate",
        new Overload(null, new Overload.Rate(10, per), null),
        () -> ThreadPool.builder("lax").threads(2).rateLimit(20, per).build());
  }

  @Test
  void memoryThatGrowsIsCaught() throws InterruptedException {
    List<byte[]> hoard = new ArrayList<>();
    Watchdog watchdog = new Watchdog(Thread::new, LONG_PATIENCE);
    Progress progress = new Progress(watchdog, new PrintWriter(Writer.nullWriter()));
    hoard.add(new byte[20_000_000]);
    assertThat(watchdog.supervise(() -> progress.report(hoard.size(), "")).orElseThrow())
        .contains("Live memory grew");
    assertThat(hoard).hasSize(1);
  }

  private static void assertCaught(String complaint, Supplier<ThreadPool> faulty) {
    assertCaught(complaint, Overload.NONE, faulty);
  }

  /** Tries again if need be, since a busy machine can outlast the short patience anywhere. */
  private static void assertCaught(
      String complaint, Overload claimed, Supplier<ThreadPool> faulty) {
    await()
        .pollDelay(Duration.ZERO)
        .atMost(Duration.ofMinutes(4))
        .untilAsserted(() ->
            assertThat(reportOn(RECIPE.with(claimed), faulty))
                .contains(complaint, "The scene", "pool size = ", "\"main\""));
  }

  private static String reportOn(Recipe recipe, Supplier<ThreadPool> faulty)
      throws InterruptedException {
    Watchdog watchdog = new Watchdog(Thread::new, SHORT_PATIENCE);
    ExecutorService cast = Executors.newCachedThreadPool(watchdog.threads.factoryFor("cast"));
    Subject subject = new Subject(recipe, faulty.get(), watchdog);
    watchdog.watch("The scene", subject::toString);
    try {
      Round round = new Round(subject, cast, new Dice(System.nanoTime()));
      return watchdog
          .supervise(() -> {
            round.sendWaves();
            round.endPool();
          })
          .orElse("Passed");
    } finally {
      cast.shutdownNow();
      subject.pool.shutdownNow();
    }
  }

  private static class FaultyPool extends ThreadPool {
    private final AtomicBoolean struck = new AtomicBoolean();

    FaultyPool() {
      super(RECIPE.min(), RECIPE.max(), 1, DAYS, new LinkedBlockingQueue<>());
    }

    /** True for just one task, among however many. */
    final boolean strikes(Runnable task) {
      return task instanceof ExecutedProbe probe
          && probe.act == Probe.Act.NOTHING
          && !struck.getAndSet(true);
    }
  }
}
