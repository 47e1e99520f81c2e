package dev.bobbin.agents;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.function.Predicate.not;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs {@link UnderAgent} in a JVM with a real agent, and no flag that names Bobbin. */
class AgentTest {
  @ParameterizedTest
  @CsvSource({"opentelemetry-javaagent, TRACE", "transmittable-thread-local, THREAD_LOCAL"})
  void everyCheckPassesUnder(String agent, String context, @TempDir Path folder) throws Exception {
    List<String> jars = List.of(System.getProperty("java.class.path").split(File.pathSeparator));
    Predicate<String> isAgent = jar -> jar.contains(agent);
    Path log = folder.resolve("log");
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-javaagent:" + jars.stream().filter(isAgent).findFirst().orElseThrow(),
                // There is no collector to send to.
                "-Dotel.traces.exporter=none",
                "-Dotel.metrics.exporter=none",
                "-Dotel.logs.exporter=none",
                "-cp",
                jars.stream()
                    .filter(not(jar -> jar.contains("javaagent")))
                    .collect(Collectors.joining(File.pathSeparator)),
                UnderAgent.class.getName(),
                context)
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      boolean ended = process.waitFor(100, SECONDS);

      assertThat(Files.readString(log)).contains(UnderAgent.ALL_PASSED);
      assertThat(ended).isTrue();
    } finally {
      process.destroyForcibly();
    }
  }
}
