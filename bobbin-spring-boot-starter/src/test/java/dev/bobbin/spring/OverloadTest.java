package dev.bobbin.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.task.ThreadPoolTaskExecutorCustomizer;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.core.task.TaskRejectedException;

/** A named pool's queue wait, rate limit, groups and work stealing. */
class OverloadTest extends Fixture {
  private final ThreadLocal<String> tenant = new ThreadLocal<>();
  private final List<String> ran = new CopyOnWriteArrayList<>();

  @AfterEach
  void openGate() {
    gate.countDown();
  }

  /** The phase is short, as some tests leave tasks behind a rate limit. */
  private ApplicationContextRunner withMail(String settings) {
    return bobbin
        .withPropertyValues("spring.lifecycle.timeout-per-shutdown-phase=1ms")
        .withPropertyValues(keys("bobbin.pools.mail.", settings))
        .withBean("currentTenant", Supplier.class, () -> tenant::get);
  }

  private CompletableFuture<Boolean> callAs(ApplicationContext app, String caller) {
    tenant.set(caller);
    return work(app)
        .callOnMail(() -> {
          ran.add(caller);
          block();
          return true;
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"30s", " 30 S ", "PT30S", "pt30s", "30000ms", "30"})
  void maxQueueWaitIsReadAsTyped(String wait) {
    typed(withMail("rate-limit=1/1h"), "bobbin.pools.mail.max-queue-wait", wait)
        .run(app -> {
          work(app).callOnMail(() -> "").get();
          assertThatThrownBy(() -> work(app).callOnMail(() -> ""))
              .isInstanceOf(TaskRejectedException.class)
              .cause()
              .hasMessageContaining("maxQueueWait is PT30S");
        });
  }

  @ParameterizedTest
  @ValueSource(strings = {"2/1h", "2/h", " 2 / 60 M ", "2/PT1H", "2 per pt1h", "2 Per Hour"})
  void rateLimitIsReadAsTyped(String rate) {
    typed(withMail("threads=3"), "bobbin.pools.mail.rate-limit", rate)
        .run(app -> {
          work(app).callOnMail(() -> "").get();
          work(app).callOnMail(() -> "").get();
          CompletableFuture<String> third = work(app).callOnMail(() -> "");

          until(() -> mail(app).getThreadPool().diagnose().contains("rate limit of 2 in PT1H"));
          assertThat(third).isNotDone();
          mail(app).getThreadPool().removeRateLimit();
          third.get();
        });
  }

  @Test
  void closingContextFinishesTasksThatWaitForTheRateLimit() {
    bobbin
        .withPropertyValues("bobbin.pools.mail.rate-limit=1/20ms")
        .run(app -> List.of("a", "b", "c").forEach(each -> mail(app).execute(() -> ran.add(each))));
    assertThat(ran).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void quietTenantsAsyncCallOvertakesTheBusyOnesBacklog(boolean decorated) {
    withMail("threads=1; group-by=currentTenant")
        .withPropertyValues("bobbin.propagate-mdc=" + decorated)
        .run(app -> {
          callAs(app, "busy");
          until(() -> ran.size() == 1);
          for (int i = 0; i < 10; i++) {
            callAs(app, "busy");
          }
          callAs(app, "quiet");
          gate.countDown();

          until(() -> ran.size() == 12);
          assertThat(ran.indexOf("quiet")).isLessThanOrEqualTo(2);
        });
  }

  @Test
  void tenantPastItsLimitsIsRefusedAndTheOtherIsServed() {
    withMail("threads=4; group-by=currentTenant; group-limits.running=1; groupLimits.queued=1")
        .run(app -> {
          callAs(app, "busy");
          until(() -> ran.size() == 1);
          CompletableFuture<Boolean> waiting = callAs(app, "busy");
          Throwable refusal = catchThrowable(() -> callAs(app, "busy"));
          callAs(app, "quiet");

          until(() -> ran.size() == 2);
          assertThat(ran).containsExactly("busy", "quiet");
          assertThat(refusal).isInstanceOf(TaskRejectedException.class);
          gate.countDown();
          waiting.get();
        });
  }

  @Test
  void groupedCallThatIsLeftAtShutdownIsCancelled() {
    List<CompletableFuture<Boolean>> left = new CopyOnWriteArrayList<>();
    withMail("threads=2; group-by=currentTenant; group-limits.running=1")
        .run(app -> {
          callAs(app, "busy");
          until(() -> ran.size() == 1);
          left.add(callAs(app, "busy"));
        });
    assertThat(left.getFirst()).isCancelled();
  }

  @Test
  void groupedCallWithAFutureIsNeverDroppedInSilence() {
    withMail(
            "threads=2; group-by=currentTenant; group-limits.running=1; group-limits.queued=1; overflow=discard-oldest")
        .run(app -> {
          callAs(app, "busy");
          until(() -> ran.size() == 1);
          CompletableFuture<Boolean> oldest = callAs(app, "busy");

          assertThatThrownBy(() -> callAs(app, "busy")).isInstanceOf(TaskRejectedException.class);
          gate.countDown();
          oldest.get();
        });
  }

  @Test
  void customizerGroupsTheDefaultExecutorsCalls() {
    ThreadPoolTaskExecutorCustomizer grouping =
        executor -> ((BobbinTaskExecutor) executor).setGroupBy(() -> ran.add(threadName()));
    bobbin
        .withBean(ThreadPoolTaskExecutorCustomizer.class, () -> grouping)
        .run(app -> {
          work(app).call(() -> "").get();
          assertThat(ran).containsExactly(threadName());
          assertThatThrownBy(() -> grouping.customize(executor(app)))
              .hasMessageContaining("before it is initialized");
        });
  }

  @ParameterizedTest
  @CsvSource({"' TRUE ', inner", "on, inner", "false, outer"})
  void workerThatStealsPrefersWhatItSubmitted(String steals, String first) {
    typed(withMail("threads=1"), "bobbin.pools.mail.work-stealing", steals)
        .run(app -> {
          BobbinTaskExecutor mail = mail(app);
          mail.execute(() -> {
            block();
            mail.execute(() -> ran.add("inner"));
          });
          until(() -> mail.getActiveCount() == 1);
          mail.execute(() -> ran.add("outer"));
          gate.countDown();

          until(() -> ran.size() == 2);
          assertThat(ran).startsWith(first);
        });
  }
}
