package dev.bobbin.spring;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.ThreadPool;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextClosedEvent;

@ExtendWith(OutputCaptureExtension.class)
class ShutdownTest extends Fixture {
  private final List<String> events = new CopyOnWriteArrayList<>();

  private final ApplicationContextRunner application =
      bobbin
          .withPropertyValues(
              "bobbin.pools.mail.threads=1", "spring.task.execution.pool.core-size=1")
          .withBean("database", DisposableBean.class, () -> () -> events.add("destroyed"));

  /** Closes the context, and opens the gate once a pool is being waited for. */
  private void closeThenRelease(ConfigurableApplicationContext app) throws Exception {
    CompletableFuture<Void> closed = CompletableFuture.runAsync(app::close);
    until(() ->
        closed.isDone()
            || Thread.getAllStackTraces().keySet().stream()
                .anyMatch(thread -> thread.getName().equals("mail-stop")));
    gate.countDown();
    closed.get();
  }

  /** Each hop goes to the next pool, which is idle until then. */
  private void relay(List<Executor> pools, int hop) {
    if (hop == 200) {
      events.add("relayed");
    } else {
      pools.get(hop % pools.size()).execute(() -> relay(pools, hop + 1));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "execution.mode=auto",
        "execution.pool.shutdown.accept-tasks-after-context-close=true",
        "execution.shutdown.await-termination=true; execution.shutdown.await-termination-period=1h;"
            + "scheduling.shutdown.await-termination=true; scheduling.shutdown.await-termination-period=1h"
      })
  void queuedTasksAndFollowUpsOnAnyPoolFinishBeforeBeansAreDestroyed(String settings) {
    application
        .withPropertyValues(keys("spring.task.", settings))
        .run(app -> {
          List<Executor> pools = List.of(executor(app), scheduler(app), mail(app));
          Future<?> distant = scheduler(app).schedule(() -> {}, Instant.now().plusSeconds(7200));
          scheduler(app).schedule(() -> {}, previous -> Instant.now().plusSeconds(600));
          scheduler(app).schedule(() -> {}, previous -> Instant.now());
          scheduler(app).scheduleAtFixedRate(() -> {}, Duration.ofNanos(1));
          mail(app).execute(this::block);
          mail(app).execute(() -> relay(pools, 0));

          closeThenRelease(app);

          assertThat(events).containsExactly("relayed", "destroyed");
          assertThat(distant).isCancelled();
        });
  }

  @Test
  void stoppedContextFinishesItsQueueWhenItCloses() {
    application.run(app -> {
      app.stop();
      mail(app).execute(() -> events.add("ran"));
      app.close();
      assertThat(events).containsExactly("ran", "destroyed");
    });
  }

  @Test
  void stoppedContextRunsTasksForTheListenersOfItsClose() {
    application.run(app -> {
      List<Executor> pools = List.of(executor(app), scheduler(app), mail(app));
      ApplicationListener<ContextClosedEvent> flush =
          new ApplicationListener<>() {
            @Override
            public void onApplicationEvent(ContextClosedEvent closed) {
              CountDownLatch ran = new CountDownLatch(pools.size());
              pools.forEach(pool -> pool.execute(ran::countDown));
              pass(ran);
              events.add("flushed");
            }
          };
      app.addApplicationListener(flush);
      app.stop();
      app.close();
      assertThat(events).containsExactly("flushed", "destroyed");
    });
  }

  @Test
  void stuckTaskIsReportedAndInterruptedWhenThePhaseTimesOut(CapturedOutput log) {
    application
        .withPropertyValues("spring.lifecycle.timeout-per-shutdown-phase=50ms")
        .run(app -> {
          ThreadPool pool = mail(app).getThreadPool();
          mail(app).submit(this::block);
          Future<?> queued = mail(app).submit(() -> {});
          until(() -> pool.diagnose().contains("Fixture.pass"));

          app.close();

          assertThat(log).containsPattern("\"mail\" cancels its unfinished tasks.*Fixture.pass");
          assertThat(queued).isCancelled();
          assertThat(pool.awaitTermination(30, SECONDS)).isTrue();
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void completableFutureThatNeverStartsIsCancelled(boolean decorated) {
    application
        .withPropertyValues(
            "spring.lifecycle.timeout-per-shutdown-phase=1ms", "bobbin.propagate-mdc=" + decorated)
        .run(app -> {
          // No interrupt ends this task, so its thread cannot get to the others.
          CompletableFuture<Void> release = new CompletableFuture<>();
          mail(app).execute(release::join);
          scheduler(app).execute(release::join);
          List<CompletableFuture<?>> queued =
              List.of(
                  work(app).callOnMail(() -> ""),
                  mail(app).submitCompletable(() -> {}),
                  scheduler(app).submitCompletable(() -> ""),
                  scheduler(app).submitCompletable(() -> {}));

          app.close();
          release.complete(null);

          assertThat(queued).allMatch(Future::isCancelled);
        });
  }

  @Test
  void awaitTerminationPeriodBoundsTheWaitAndInterruptsNothing(CapturedOutput log) {
    application
        .withPropertyValues(
            keys(
                "spring.task.execution.shutdown.",
                "await-termination=true; await-termination-period=50ms"))
        .run(app -> {
          Future<?> slow = executor(app).submit(this::block);

          app.close();

          assertThat(log).contains("\"applicationTaskExecutor\" still has tasks");
          gate.countDown();
          slow.get();
        });
  }

  @Test
  void schedulerThatAwaitsTerminationStillRunsATimerWithinItsPeriod() {
    application
        .withPropertyValues(
            keys(
                "spring.task.scheduling.shutdown.",
                "await-termination=true; await-termination-period=1h"))
        .run(app -> {
          scheduler(app).schedule(() -> events.add("fired"), Instant.now().plusMillis(200));
          app.close();
          assertThat(events).contains("fired");
        });
  }
}
