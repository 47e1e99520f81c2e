package dev.bobbin.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.json.JsonParserFactory;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

class BindingTest extends Fixture {
  private ApplicationContextRunner withVariables(Map<String, Object> variables) {
    return bobbin.withInitializer(app ->
        app.getEnvironment()
            .getPropertySources()
            .addFirst(
                new SystemEnvironmentPropertySource(
                    StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME, variables)));
  }

  private static void assertFails(ApplicationContextRunner runner, String... words) {
    runner.run(app -> {
      StringBuilder messages = new StringBuilder();
      for (Throwable each = app.getStartupFailure(); each != null; each = each.getCause()) {
        messages.append(each.getMessage());
      }
      assertThat(messages).contains(words);
    });
  }

  @ParameterizedTest
  @CsvSource({
    "pools.mail.treads=2, pools.mail.treads, unbound",
    "pool.mail.threads=2, pool.mail.threads, unbound",
    "server.enable=true, server.enable, unbound",
    "pools.mail.threads=many, pools.mail.threads, many",
    "pools.mail.threads=0, pools.mail.threads, at least 1",
    "pools.mail.queue-capacity=-1, pools.mail.queue-capacity, at least 0",
    "pools.mail.keep-alive=-1s, pools.mail.keep-alive, negative",
    "pools.mail.keep-alive=soon, pools.mail.keep-alive, such as 30s",
    "server.enabled=maybe, server.enabled, maybe",
    "pools.mail.growth=fast, pools.mail.growth, fast",
    "pools.mail.threads=2; pools.mail.max-threads=4, pools.mail.threads, contradicts",
    "pools.mail.min-threads=4; pools.mail.max-threads=2, pools.mail.min-threads, exceeds",
    "pools.a.max-threads=4; pools.a.growth=queue-first; pools.a.queue-capacity=2147483647, pools.a.growth, never",
    "pools.mail.overflow=drop, pools.mail.overflow, discard-oldest",
    "pools.mail.overflow=java.lang.String, pools.mail.overflow, not a RejectedExecutionHandler",
    "pools.mail.overflow=dev.bobbin.Overflow, pools.mail.overflow, constructor",
    "pools.mail.max-queue-wait=0, pools.mail.max-queue-wait, positive",
    "pools.mail.max-queue-wait=soon, pools.mail.max-queue-wait, such as 200ms",
    "pools.mail.rate-limit=50, pools.mail.rate-limit, such as 50/s",
    "pools.mail.rate-limit=0/s, pools.mail.rate-limit, such as 50/s",
    "pools.mail.rate-limit=9999999999/s, pools.mail.rate-limit, such as 50/s",
    "pools.mail.rate-limit=5/0s, pools.mail.rate-limit, positive window",
    "pools.mail.rate-limit=5/moon, pools.mail.rate-limit, such as 50/s",
    "pools.mail.group-limits=4, pools.mail.group-limits, GroupLimits",
    "pools.mail.group-limits.running=0, pools.mail.group-limits.running, at least 1",
    "pools.mail.group-limits.queued=-1, pools.mail.group-limits.queued, at least 0",
    "pools.mail.group-limits.waiting=1, pools.mail.group-limits.waiting, unbound",
    "pools.mail.group-by=nobody, pools.mail.group-by, no Supplier bean",
    "pools.mail.group-by=bobbinPools, pools.mail.group-by, no Supplier bean",
    "pools.mail.work-stealing=maybe, pools.mail.work-stealing, maybe",
    "pools.[#{1+1}].threads=1, pools.#{1+1}, only letters",
    "pools.taskScheduler.threads=1, pools.taskScheduler, already a bean",
  })
  void badSettingFailsAtStartUpAndIsNamed(String settings, String property, String reason) {
    assertFails(bobbin.withPropertyValues(keys("bobbin.", settings)), "bobbin." + property, reason);
  }

  @ParameterizedTest
  @CsvSource({"'true ', 1", "TRUE, 1", "on, 1", "yes, 1", "off, 0"})
  void serverSwitchIsReadAsAnyOtherBoolean(String value, int switches) {
    typed(bobbin, "bobbin.server.enabled", value)
        .run(app -> {
          assertThat(app.getBeansOfType(TomcatSwitch.class)).hasSize(switches);
          assertThat(app.getBeansOfType(JettySwitch.class)).hasSize(switches);
        });
  }

  @Test
  void misspeltVariableOrSystemPropertyFailsToo() {
    assertFails(withVariables(Map.of("BOBBIN_POOLS_MAIL_TREADS", "2")), "bobbin.pools.mail.treads");
    assertFails(bobbin.withSystemProperties("bobbin.propagate-mcd=true"), "bobbin.propagate-mcd");
  }

  @Test
  void variablesDeclareAPoolAndStrangersAreLeftAlone() {
    withVariables(
            Map.of(
                "BOBBIN_POOLS_MAIL_MAXTHREADS", "3",
                "BOBBIN_POOLS_MAIL_QUEUE_CAPACITY", "5",
                "BOBBIN_SERVICE_PORT", "80"))
        .run(app -> assertThat(offerAndRelease(mail(app))).isEqualTo(8));
  }

  @ParameterizedTest
  @ValueSource(strings = {"BOBBIN_POOLS_IMAGERESIZE_THREADS", "BOBBIN_POOLS_IMAGE_RESIZE_THREADS"})
  void variableOverridesAPoolWhoseNameHasADash(String variable) {
    withVariables(Map.of(variable, "3"))
        .withPropertyValues(keys("bobbin.pools.image-resize.", "threads=1; queue-capacity=2"))
        .run(app -> {
          assertThat(app.getBeanNamesForType(BobbinTaskExecutor.class))
              .containsOnly("applicationTaskExecutor", "image-resize");
          assertThat(offerAndRelease(app.getBean("image-resize", Executor.class))).isEqualTo(5);
        });
  }

  @ParameterizedTest
  @CsvSource({
    "GROUPLIMITS_RUNNING, group-limits.running",
    "GROUP_LIMITS_RUNNING, group-limits.running",
    "MAX_QUEUE_WAIT, max-queue-wait",
    "RATE_LIMIT, rate-limit"
  })
  void variableReachesAKeyOfSeveralWords(String variable, String key) {
    assertFails(
        withVariables(Map.of("BOBBIN_POOLS_MAIL_" + variable, "0")), "bobbin.pools.mail." + key);
  }

  private int offerAndRelease(Executor pool) {
    int taken = offerBlocked(pool, 20);
    gate.countDown();
    return taken;
  }

  @Test
  void ideMetadataDescribesEachKey() throws Exception {
    Path file = Path.of("target/classes/META-INF/spring-configuration-metadata.json");
    Map<String, Object> metadata =
        JsonParserFactory.getJsonParser().parseMap(Files.readString(file));
    assertThat((List<?>) metadata.get("properties"))
        .allSatisfy(property -> assertThat(((Map<?, ?>) property).get("description")).isNotNull())
        .extracting("name")
        .contains("bobbin.pools", "bobbin.propagate-mdc", "bobbin.server.enabled");
  }
}
