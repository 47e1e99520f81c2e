package dev.bobbin.spring;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadPoolExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.task.ThreadPoolTaskExecutorCustomizer;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.task.TaskExecutor;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

class NamedPoolsTest extends Fixture {
  record Client(@Qualifier("mail") Executor mail, TaskExecutor unqualified) {}

  @EnableAsync
  static class OnlyAsync {}

  public static class OwnHandler implements RejectedExecutionHandler {
    @Override
    public void rejectedExecution(Runnable task, ThreadPoolExecutor pool) {
      throw new IllegalStateException("own handler");
    }
  }

  private ApplicationContextRunner withMail(String settings) {
    return bobbin.withPropertyValues(keys("bobbin.pools.mail.", settings));
  }

  private static ApplicationContextRunner withoutScheduling() {
    return new ApplicationContextRunner()
        .withConfiguration(
            AutoConfigurations.of(
                TaskExecutionAutoConfiguration.class, BobbinAutoConfiguration.class))
        .withUserConfiguration(OnlyAsync.class, Work.class)
        .withPropertyValues("bobbin.pools.mail.threads=1");
  }

  @Test
  void poolServesItsNameAndLeavesTheDefaultsAlone() {
    withMail("threads=1")
        .run(app -> {
          assertThat(work(app).callOnMail(Fixture::where).get()).isEqualTo("mail-1 on Bobbin");
          assertThat(work(app).call(Fixture::where).get()).isEqualTo("task-1 on Bobbin");
          assertThat(scheduler(app).submit(Fixture::where).get())
              .isEqualTo("scheduling-1 on Bobbin");
        });
  }

  @Test
  void poolIsInjectedByItsQualifierAndMakesNothingAmbiguous() {
    withoutScheduling()
        .withUserConfiguration(Client.class)
        .run(app ->
            assertThat(app.getBean(Client.class)).isEqualTo(new Client(mail(app), executor(app))));
  }

  @Test
  void poolDoesNotTakePlainAsyncFromTheApplicationsOwnExecutor() {
    Executor plain = task -> new Thread(task, "plain").start();
    withoutScheduling()
        .withBean("taskExecutor", Executor.class, () -> plain)
        .run(app -> assertThat(work(app).call(Fixture::where).get()).isEqualTo("plain"));
    withoutScheduling()
        .withBean("own", ThreadPoolTaskExecutor.class)
        .run(app -> assertThat(work(app).call(Fixture::where).get()).isEqualTo("own-1"));
  }

  @Test
  void sizesOfTheDefaultExecutorDoNotReachAPool() {
    ThreadPoolTaskExecutorCustomizer prestart =
        executor -> executor.setPrestartAllCoreThreads(true);
    withMail("threads=3")
        .withPropertyValues(keys("spring.task.execution.pool.", "core-size=1; max-size=2"))
        .withBean(ThreadPoolTaskExecutorCustomizer.class, () -> prestart)
        .run(app -> {
          assertThat(mail(app).getMaxPoolSize()).isEqualTo(3);
          assertThat(mail(app).getPoolSize()).isZero();
          assertThat(mail(app).getThreadPool().allowsCoreThreadTimeOut()).isFalse();
        });
  }

  @ParameterizedTest
  @CsvSource({
    "threads=2; queue-capacity=1, 3, 2",
    "min-threads=2; queue-capacity=0, 2, 2",
    "max-threads=4, 6, 4",
    "minThreads=1; max_threads=4; growth=Queue-First, 6, 1",
  })
  void poolTakesAndGrowsAsDeclared(String settings, int taken, int threads) {
    withMail(settings)
        .run(app -> {
          assertThat(offerBlocked(mail(app), 6)).isEqualTo(taken);
          until(() -> mail(app).getPoolSize() == threads);
          gate.countDown();
        });
  }

  @ParameterizedTest
  @CsvSource({
    "250ms, 250000000",
    "PT2S, 2000000000",
    "3, 3000000000",
    "0, 9223372036854775807",
    "' 2S ', 2000000000",
    "2 s, 2000000000",
    "pt2s, 2000000000"
  })
  void keepAliveIsReadAsTypedAndZeroMeansNever(String typed, long nanos) {
    typed(bobbin, "bobbin.pools.mail.keep-alive", typed)
        .run(app ->
            assertThat(mail(app).getThreadPool().getKeepAliveTime(NANOSECONDS)).isEqualTo(nanos));
  }

  @ParameterizedTest
  @CsvSource({
    "abort, Overflow.abort()",
    "DISCARD_OLDEST, Overflow.discardOldest()",
    "Caller Runs, Overflow.callerRuns()",
    "' block ', Overflow.block()",
    "grow, Overflow.grow()",
    "java.util.concurrent.ThreadPoolExecutor.DiscardPolicy, ThreadPoolExecutor$DiscardPolicy",
    "dev.bobbin.spring.NamedPoolsTest$OwnHandler, OwnHandler",
  })
  void overflowIsANameOrAClass(String typed, String handler) {
    typed(bobbin, "bobbin.pools.mail.overflow", typed)
        .run(app ->
            assertThat(mail(app).getThreadPool().getRejectedExecutionHandler())
                .asString()
                .contains(handler));
  }

  @Test
  void completableFutureThatTheJdksPolicyDiscardsIsCancelled() {
    withMail(
            "threads=1; queue-capacity=0; overflow="
                + ThreadPoolExecutor.DiscardPolicy.class.getName())
        .run(app -> {
          offerBlocked(mail(app), 1);
          CompletableFuture<String> discarded = work(app).callOnMail(() -> "");
          gate.countDown();
          assertThat(discarded).isCancelled();
        });
  }

  @Test
  void childContextSharesItsParentsPool() {
    withMail("threads=1")
        .run(parent ->
            withMail("threads=1")
                .withParent(parent)
                .run(child -> assertThat(mail(child)).isSameAs(mail(parent))));
  }
}
