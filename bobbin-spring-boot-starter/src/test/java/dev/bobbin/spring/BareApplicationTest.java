package dev.bobbin.spring;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

/** An application with no web stack, Actuator or Micrometer, in a JVM of its own. */
class BareApplicationTest {
  private static final Pattern OPTIONAL =
      Pattern.compile(
          "tomcat|jetty|web|servlet|actuator|health|prometheus|micrometer-(core|jakarta|metrics|observation-4)|slf4j-nop");

  @EnableAutoConfiguration
  @EnableScheduling
  static class Nightly {

    public static void main(String[] args) {
      ConfigurableApplicationContext app = SpringApplication.run(Nightly.class, args);
      Thread.getAllStackTraces().keySet().stream()
          .filter(thread -> !thread.isDaemon())
          .forEach(thread -> System.out.println("Kept alive by " + thread.getName()));
      app.close();
    }

    @Scheduled(cron = "0 0 0 29 2 *")
    void rarely() {}
  }

  @Test
  void distantCronKeepsTheJvmAliveUntilTheContextCloses(@TempDir Path folder) throws Exception {
    String classPath =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> !OPTIONAL.matcher(Path.of(entry).getFileName().toString()).find())
            .collect(Collectors.joining(File.pathSeparator));
    Path log = folder.resolve("log");
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                classPath,
                Nightly.class.getName(),
                "--bobbin.pools.mail.threads=1",
                "--bobbin.server.enabled=true")
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      assertThat(process.waitFor(Fixture.PATIENCE.toSeconds(), SECONDS)).isTrue();
    } finally {
      process.destroyForcibly();
    }
    assertThat(Files.readString(log))
        .contains("Running on Bobbin: applicationTaskExecutor, mail, taskScheduler")
        .contains("Kept alive by scheduling-1")
        .doesNotContain("WARN");
  }
}
