package dev.bobbin.spring;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.task.ThreadPoolTaskExecutorCustomizer;
import org.springframework.boot.task.ThreadPoolTaskSchedulerCustomizer;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** Each test runs an application with and without the starter, and compares what it sees. */
class SettingsTest extends Fixture {
  private interface Probe {
    Object observe(ApplicationContext app, Fixture tasks) throws Exception;
  }

  private Object sameWithAndWithout(UnaryOperator<ApplicationContextRunner> setUp, Probe probe) {
    List<Object> seen = new ArrayList<>();
    for (ApplicationContextRunner runner : List.of(stock, bobbin)) {
      Fixture tasks = new Fixture() {};
      setUp
          .apply(runner)
          .run(app -> {
            try {
              seen.add(probe.observe(app, tasks));
            } finally {
              tasks.gate.countDown();
            }
          });
    }
    assertThat(seen.get(1)).isEqualTo(seen.get(0));
    return seen.get(1);
  }

  private static List<Object> settingsOf(ThreadPoolTaskExecutor executor) {
    ThreadPoolExecutor pool = executor.getThreadPoolExecutor();
    return List.of(
        List.of(
            executor.getCorePoolSize(), executor.getMaxPoolSize(), executor.getKeepAliveSeconds()),
        List.of(pool.getCorePoolSize(), pool.getMaximumPoolSize(), pool.getKeepAliveTime(SECONDS)),
        executor.getQueueCapacity(),
        pool.allowsCoreThreadTimeOut(),
        pool.getRejectedExecutionHandler().getClass());
  }

  @ParameterizedTest
  @CsvSource({
    "mode=auto, 20, 8",
    "pool.core-size=2; pool.max-size=4, 20, 2",
    "pool.core-size=0, 20, 1",
    "pool.core-size=2; pool.max-size=4; pool.queue-capacity=18, 20, 2",
    "pool.core-size=2; pool.max-size=4; pool.queue-capacity=3, 7, 4",
    "pool.core-size=1; pool.max-size=3; pool.queue-capacity=0, 3, 3",
    "pool.queue-capacity=0, 20, 20",
    "pool.allow-core-thread-timeout=false; pool.keep-alive=0s, 20, 8",
  })
  void executorTakesAndGrowsAsSpringsDoes(String settings, int taken, int threads) {
    sameWithAndWithout(
        runner -> runner.withPropertyValues(keys("spring.task.execution.", settings)),
        (app, tasks) -> {
          ThreadPoolTaskExecutor executor = executor(app);
          assertThat(tasks.offerBlocked(executor, 20)).isEqualTo(taken);
          until(() ->
              executor.getActiveCount() == threads && executor.getQueueSize() == taken - threads);
          return List.of(executor.getPoolSize(), settingsOf(executor));
        });
  }

  @Test
  void prefixesNameTheThreadsAndTheSchedulerHasItsSize() {
    Object seen =
        sameWithAndWithout(
            runner ->
                runner.withPropertyValues(
                    keys(
                        "spring.task.",
                        "execution.thread-name-prefix=a-; scheduling.thread-name-prefix=b-; scheduling.pool.size=3")),
            (app, tasks) -> {
              String timerThread = scheduler(app).submit(Fixture::threadName).get();
              tasks.offerBlocked(scheduler(app), 5);
              until(() -> scheduler(app).getActiveCount() == 3);
              return List.of(
                  work(app).call(Fixture::threadName).get(),
                  timerThread,
                  scheduler(app).getPoolSize());
            });
    assertThat(seen).isEqualTo(List.of("a-1", "b-1", 3));
  }

  @Test
  void customizersApply() {
    CountDownLatch handled = new CountDownLatch(2);
    ThreadPoolTaskExecutorCustomizer ofExecutor =
        executor -> {
          executor.setRejectedExecutionHandler(new ThreadPoolExecutor.CallerRunsPolicy());
          executor.setPrestartAllCoreThreads(true);
        };
    ThreadPoolTaskSchedulerCustomizer ofScheduler =
        scheduler -> scheduler.setErrorHandler(failure -> handled.countDown());
    sameWithAndWithout(
        runner ->
            runner
                .withBean(ThreadPoolTaskExecutorCustomizer.class, () -> ofExecutor)
                .withBean(ThreadPoolTaskSchedulerCustomizer.class, () -> ofScheduler),
        (app, tasks) -> {
          scheduler(app).schedule(() -> Integer.parseInt("planned"), Instant.now()).get();
          return List.of(executor(app).getPoolSize(), settingsOf(executor(app)));
        });
    assertThat(handled.getCount()).isZero();
  }

  @Test
  void settersChangeRunningPools() {
    sameWithAndWithout(
        runner -> runner,
        (app, tasks) -> {
          executor(app).setCorePoolSize(3);
          executor(app).setMaxPoolSize(5);
          executor(app).setKeepAliveSeconds(7);
          scheduler(app).setPoolSize(2);
          tasks.offerBlocked(scheduler(app), 4);
          until(() -> scheduler(app).getActiveCount() == 2);
          return settingsOf(executor(app));
        });
  }

  @Test
  void stoppedContextFinishesWhatRunsAndHoldsTheRestUntilItStarts() {
    bobbin
        .withPropertyValues("spring.task.execution.pool.core-size=1")
        .run(app -> {
          CountDownLatch started = new CountDownLatch(2);
          Runnable slow =
              () -> {
                started.countDown();
                block();
              };
          Future<?> running = executor(app).submit(slow);
          scheduler(app).execute(slow);
          pass(started);
          Future<?> queued = executor(app).submit(() -> {});
          CompletableFuture<Void> stopped = CompletableFuture.runAsync(app::stop);
          until(() -> !executor(app).isRunning() && !scheduler(app).isRunning());
          assertThat(stopped).isNotDone();

          gate.countDown();
          stopped.get();
          assertThat(running).isDone();
          assertThat(queued).isNotDone();

          app.start();
          queued.get();
          assertThat(executor(app).isRunning()).isTrue();
        });
  }
}
