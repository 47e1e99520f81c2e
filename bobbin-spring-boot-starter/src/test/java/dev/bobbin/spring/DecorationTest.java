package dev.bobbin.spring;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.TaskRejectedException;

class DecorationTest extends Fixture {
  private final ThreadLocal<String> user = new ThreadLocal<>();

  private final TaskDecorator carryUser =
      task -> {
        String submitter = user.get();
        return () -> {
          user.set(submitter);
          try {
            task.run();
          } finally {
            user.remove();
          }
        };
      };

  private final ApplicationContextRunner withMail =
      bobbin.withPropertyValues(keys("bobbin.pools.mail.", "threads=1; queue-capacity=0"));
  private final ApplicationContextRunner decorated =
      withMail.withBean(TaskDecorator.class, () -> carryUser);

  @AfterEach
  void clearMdc() {
    MDC.clear();
  }

  /** What a task reads, for each way in which it can be submitted. */
  private static List<String> readEverywhere(ApplicationContext app, Supplier<String> read)
      throws Exception {
    Callable<String> task = read::get;
    BlockingQueue<String> periodic = new LinkedBlockingQueue<>();
    scheduler(app).scheduleAtFixedRate(() -> periodic.add("" + read.get()), Duration.ofMillis(1));
    return Arrays.asList(
        work(app).call(read).get(),
        work(app).callOnMail(read).get(),
        executor(app).submit(task).get(),
        executor(app).getThreadPoolExecutor().invokeAny(List.of(task)),
        scheduler(app).submit(task).get(),
        scheduler(app).getScheduledExecutor().schedule(task, 1, MILLISECONDS).get(),
        periodic.take(),
        periodic.take());
  }

  @Test
  void decoratorBeanSeesEveryTask() {
    user.set("ada");
    decorated.run(app -> assertThat(readEverywhere(app, user::get)).containsOnly("ada"));
  }

  @Test
  void decoratorSetOnARunningExecutorApplies() {
    user.set("ada");
    bobbin.run(app -> {
      executor(app).setTaskDecorator(carryUser);
      assertThat(work(app).call(user::get).get()).isEqualTo("ada");
    });
  }

  @Test
  void onePropertyCarriesTheMdcBesideTheDecorators() {
    user.set("ada");
    MDC.put("request", "42");
    withMail.run(app -> assertThat(work(app).call(() -> MDC.get("request")).get()).isNull());
    decorated
        .withPropertyValues("bobbin.propagate-mdc=true")
        .run(app ->
            assertThat(readEverywhere(app, () -> user.get() + MDC.get("request")))
                .containsOnly("ada42"));
  }

  @Test
  void mdcNeitherLeaksToTheNextTaskNorIsLostByACallerThatRuns() {
    withMail
        .withPropertyValues(keys("bobbin.", "propagate-mdc=true; pools.mail.overflow=caller-runs"))
        .run(app -> {
          scheduler(app).submit(() -> MDC.put("left", "behind")).get();
          assertThat(scheduler(app).submit(() -> MDC.get("left")).get()).isNull();

          MDC.put("request", "42");
          offerBlocked(mail(app), 1);
          mail(app).execute(MDC::clear);
          gate.countDown();
          assertThat(MDC.get("request")).isEqualTo("42");
        });
  }

  @Test
  void eachRunOfACronTaskStartsWithTheMdcOfItsSubmitter() {
    MDC.put("request", "42");
    BlockingQueue<Map<String, String>> seen = new LinkedBlockingQueue<>();
    Runnable untidy =
        () -> {
          seen.add(MDC.getCopyOfContextMap());
          MDC.put("left", "behind");
        };
    bobbin
        .withPropertyValues("bobbin.propagate-mdc=true")
        .run(app -> {
          scheduler(app).schedule(untidy, previous -> Instant.now());
          assertThat(List.of(seen.take(), seen.take())).containsOnly(Map.of("request", "42"));
        });
  }

  @Test
  void decoratedTaskThatIsDiscardedLeavesNoFutureHanging() {
    decorated
        .withPropertyValues("bobbin.pools.mail.overflow=discard")
        .run(app -> {
          offerBlocked(mail(app), 1);
          assertThat(mail(app).submit(() -> {})).isCancelled();
          assertThatThrownBy(() -> work(app).callOnMail(() -> ""))
              .isInstanceOf(TaskRejectedException.class);
          gate.countDown();
        });
  }

  @Test
  void decoratingViewOverridesEveryPublicMethodOfItsSuperclass() throws Exception {
    for (var method : ThreadPoolExecutor.class.getMethods()) {
      if (method.getDeclaringClass() == ThreadPoolExecutor.class) {
        assertThat(
                DecoratingPool.class
                    .getMethod(method.getName(), method.getParameterTypes())
                    .getDeclaringClass())
            .as(method.getName())
            .isEqualTo(DecoratingPool.class);
      }
    }
  }
}
