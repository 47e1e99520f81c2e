package dev.bobbin.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bobbin.Scheduler;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.core.task.TaskRejectedException;
import org.springframework.scheduling.annotation.AsyncConfigurer;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

@ExtendWith(OutputCaptureExtension.class)
class DefaultExecutorsTest extends Fixture {
  record ByClass(ThreadPoolTaskExecutor tasks, ThreadPoolTaskScheduler timers) {}

  static class Timers {
    final CompletableFuture<String> rate = new CompletableFuture<>();
    final CompletableFuture<String> cron = new CompletableFuture<>();

    @Scheduled(fixedRate = 10)
    void atRate() {
      rate.complete(where());
    }

    @Scheduled(cron = "* * * * * *")
    void byCron() {
      cron.complete(where());
    }
  }

  @Test
  void testsRunOnTheLineOfBootThatTheBuildNames() {
    assertThat(SpringApplication.class.getPackage().getImplementationVersion())
        .isEqualTo(System.getProperty("expected.boot"));
  }

  @Test
  void asyncAndScheduledMethodsRunOnBobbinAndOneLineSaysSo(CapturedOutput log) {
    bobbin
        .withUserConfiguration(Timers.class)
        .run(app -> {
          assertThat(work(app).call(Fixture::where).get()).isEqualTo("task-1 on Bobbin");
          assertThat(app.getBean(Timers.class).rate.get()).isEqualTo("scheduling-1 on Bobbin");
          assertThat(app.getBean(Timers.class).cron.get()).isEqualTo("scheduling-1 on Bobbin");
          assertThat(log)
              .containsOnlyOnce("Running on Bobbin: applicationTaskExecutor, taskScheduler");
        });
  }

  @Test
  void cronTaskRepeatsAndOutlivesItsFailures() {
    CountDownLatch runs = new CountDownLatch(3);
    Runnable failing =
        () -> {
          runs.countDown();
          throw new IllegalStateException("planned");
        };
    bobbin.run(app -> {
      scheduler(app).schedule(failing, previous -> Instant.now().plusMillis(1));
      pass(runs);
    });
  }

  @Test
  void failureThatTheSchedulersErrorHandlerSawIsNotReportedAgain(CapturedOutput log) {
    CountDownLatch handled = new CountDownLatch(3);
    Runnable failing =
        () -> {
          throw new IllegalStateException("seen already");
        };
    bobbin.run(app -> {
      // As Spring's default handler does, this passes the failure on to the future.
      scheduler(app)
          .setErrorHandler(failure -> {
            handled.countDown();
            throw (IllegalStateException) failure;
          });
      Scheduler pool = app.getBean(BobbinTaskScheduler.class).getScheduler();
      scheduler(app).execute(failing);
      scheduler(app).schedule(failing, Instant.now());
      scheduler(app).submit(Executors.callable(failing));
      pass(handled);
      app.close();
      until(pool::isTerminated);
    });
    assertThat(log).doesNotContain("seen already");
  }

  @Test
  void failedAsyncCallLooksAsItDoesOnSpring() {
    Function<ApplicationContext, String> failure =
        app ->
            work(app)
                .call(() -> Integer.parseInt("planned"))
                .handle((value, thrown) -> "" + thrown)
                .join();
    stock.run(before ->
        bobbin.run(after ->
            assertThat(failure.apply(after)).contains("planned").isEqualTo(failure.apply(before))));
  }

  @Test
  void schedulerRunsACompletableTaskAndRefusesOneAsSpringsDoes() {
    bobbin.run(app -> {
      ThreadPoolTaskScheduler timers = scheduler(app);
      assertThat(timers.submitCompletable(Fixture::where).get())
          .isEqualTo("scheduling-1 on Bobbin");
      timers.shutdown();
      assertThatThrownBy(() -> timers.submitCompletable(() -> {}))
          .isInstanceOf(TaskRejectedException.class);
    });
  }

  @Test
  void codeThatInjectsBySpringsClassesGetsBobbins() {
    bobbin
        .withUserConfiguration(ByClass.class)
        .run(app -> {
          ByClass injected = app.getBean(ByClass.class);
          assertThat(injected.tasks().submit(Fixture::where).get()).isEqualTo("task-1 on Bobbin");
          assertThat(injected.timers().submit(Fixture::where).get())
              .isEqualTo("scheduling-1 on Bobbin");
        });
  }

  @Test
  void beansKeepTheirNamesAndAliases() {
    Function<ApplicationContext, Object> names =
        app ->
            Stream.of(app.getBeanNamesForType(Executor.class))
                .collect(Collectors.toMap(name -> name, name -> List.of(app.getAliases(name))));
    stock.run(before ->
        bobbin.run(after -> assertThat(names.apply(after)).isEqualTo(names.apply(before))));
  }

  @Test
  void applicationsOwnBeansWin(CapturedOutput log) {
    bobbin
        .withBean("taskExecutor", ThreadPoolTaskExecutor.class)
        .withBean("taskScheduler", ThreadPoolTaskScheduler.class)
        .run(app -> {
          assertThat(work(app).call(Fixture::where).get()).isEqualTo("taskExecutor-1");
          assertThat(scheduler(app).submit(Fixture::where).get()).isEqualTo("taskScheduler-1");
          assertThat(log).contains("Nothing runs on Bobbin");
        });
  }

  @Test
  void applicationsOwnBeanWinsUnderBootsName() {
    bobbin
        .withBean("applicationTaskExecutor", ThreadPoolTaskExecutor.class)
        .run(app -> assertThat(executor(app)).isExactlyInstanceOf(ThreadPoolTaskExecutor.class));
  }

  @Test
  void forcedModeKeepsTheDefaultBesideTheApplicationsOwn() {
    bobbin
        .withBean("own", ThreadPoolTaskExecutor.class)
        .withPropertyValues("spring.task.execution.mode=force")
        .run(app -> assertThat(work(app).call(Fixture::where).get()).isEqualTo("task-1 on Bobbin"));
  }

  @Test
  void asyncConfigurerWins() {
    AsyncConfigurer own =
        new AsyncConfigurer() {
          @Override
          public Executor getAsyncExecutor() {
            return new SimpleAsyncTaskExecutor("own-");
          }
        };
    bobbin
        .withBean(AsyncConfigurer.class, () -> own)
        .run(app -> assertThat(work(app).call(Fixture::where).get()).isEqualTo("own-1"));
  }

  @Test
  void virtualThreadsWinButNamedPoolsStay() {
    bobbin
        .withPropertyValues("spring.threads.virtual.enabled=true", "bobbin.pools.mail.threads=1")
        .run(app -> {
          assertThat(work(app).call(() -> Thread.currentThread().toString()).get())
              .startsWith("VirtualThread");
          assertThat(app).doesNotHaveBean(BobbinTaskScheduler.class);
          assertThat(work(app).callOnMail(Fixture::where).get()).isEqualTo("mail-1 on Bobbin");
        });
  }

  @Test
  void executorWorksWithoutAContext() throws Exception {
    BobbinTaskExecutor executor = new BobbinTaskExecutor();
    executor.setThreadNamePrefix("own-");
    executor.initialize();
    assertThat(executor.submit(Fixture::where).get()).isEqualTo("own-1 on Bobbin");
    executor.shutdown();
    until(executor.getThreadPool()::isTerminated);
  }

  @Test
  void askingForTheJdksSchedulerSaysWhatToCallInstead() {
    bobbin.run(app ->
        assertThatThrownBy(scheduler(app)::getScheduledThreadPoolExecutor)
            .hasMessageContaining("getScheduledExecutor()"));
  }

  @Test
  void registryThatHasThePoolsNameAlreadyDoesNotStopTheStart() {
    MeterRegistry shared = new SimpleMeterRegistry();
    shared.counter("executor.refused", "name", "taskScheduler");
    bobbin
        .withBean(MeterRegistry.class, () -> shared)
        .run(app ->
            assertThat(
                    shared.get("executor.pool.core").tag("name", "taskScheduler").gauge().value())
                .isOne());
  }
}
