package dev.bobbin.spring;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.context.LifecycleAutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskSchedulingAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.task.TaskRejectedException;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/** Small applications, with and without the starter, and tasks that wait to be let go. */
abstract class Fixture {
  static final Duration PATIENCE = Duration.ofSeconds(60);

  /** Its phases never time out within a test, so a wait that should not happen fails that test. */
  final ApplicationContextRunner stock =
      new ApplicationContextRunner()
          .withConfiguration(
              AutoConfigurations.of(
                  TaskExecutionAutoConfiguration.class,
                  TaskSchedulingAutoConfiguration.class,
                  LifecycleAutoConfiguration.class))
          .withPropertyValues("spring.lifecycle.timeout-per-shutdown-phase=1h")
          .withUserConfiguration(Annotations.class, Work.class);

  final ApplicationContextRunner bobbin =
      stock.withConfiguration(AutoConfigurations.of(BobbinAutoConfiguration.class));

  final CountDownLatch gate = new CountDownLatch(1);

  @Configuration(proxyBeanMethods = false)
  @EnableAsync
  @EnableScheduling
  static class Annotations {}

  static class Work {
    @Async
    public <T> CompletableFuture<T> call(Supplier<T> body) {
      return CompletableFuture.completedFuture(body.get());
    }

    @Async("mail")
    public <T> CompletableFuture<T> callOnMail(Supplier<T> body) {
      return CompletableFuture.completedFuture(body.get());
    }
  }

  static Work work(ApplicationContext app) {
    return app.getBean(Work.class);
  }

  static ThreadPoolTaskExecutor executor(ApplicationContext app) {
    return app.getBean("applicationTaskExecutor", ThreadPoolTaskExecutor.class);
  }

  static ThreadPoolTaskScheduler scheduler(ApplicationContext app) {
    return app.getBean(ThreadPoolTaskScheduler.class);
  }

  static BobbinTaskExecutor mail(ApplicationContext app) {
    return app.getBean("mail", BobbinTaskExecutor.class);
  }

  static String threadName() {
    return Thread.currentThread().getName();
  }

  /** The current thread's name, with " on Bobbin" if that runs it. */
  static String where() {
    boolean onBobbin =
        StackWalker.getInstance()
            .walk(frames ->
                frames.anyMatch(frame -> frame.getClassName().contains("bobbin.internal")));
    return threadName() + (onBobbin ? " on Bobbin" : "");
  }

  static void until(Callable<Boolean> condition) {
    Awaitility.await().pollInterval(Duration.ofMillis(2)).atMost(PATIENCE).until(condition);
  }

  static void pass(CountDownLatch latch) {
    try {
      assertThat(latch.await(PATIENCE.toSeconds(), SECONDS)).isTrue();
    } catch (InterruptedException interrupt) {
      throw new IllegalStateException(interrupt);
    }
  }

  void block() {
    pass(gate);
  }

  /** Gives an executor tasks that wait for the gate, and returns how many it took. */
  int offerBlocked(Executor executor, int tasks) {
    for (int taken = 0; taken < tasks; taken++) {
      try {
        executor.execute(this::block);
      } catch (TaskRejectedException full) {
        return taken;
      }
    }
    return tasks;
  }

  static String[] keys(String prefix, String settings) {
    return Stream.of(settings.split(";")).map(each -> prefix + each.strip()).toArray(String[]::new);
  }

  /** Keeps the spaces around a value, which withPropertyValues would strip. */
  static ApplicationContextRunner typed(ApplicationContextRunner runner, String key, String value) {
    return runner.withInitializer(app ->
        app.getEnvironment()
            .getPropertySources()
            .addFirst(new MapPropertySource(key, Map.of(key, value))));
  }
}
