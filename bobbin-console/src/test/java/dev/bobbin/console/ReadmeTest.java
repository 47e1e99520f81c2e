package dev.bobbin.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReadmeTest extends Fixture {
  private static final Pattern EXAMPLE = Pattern.compile("(?s)```java\\R(.*?)```");
  private static final String PROGRAM =
      """
      import dev.bobbin.*;
      import dev.bobbin.console.*;

      class Examples {
        public static void main(String[] args) {
          PoolManager manager = new PoolManager();
          ThreadPool checkout = Pools.fixed("checkout", 2), search = Pools.cached("search");
          %s
        }
      }
      """;

  @Test
  void examplesPrintTheirUrlAndAnOpenConsoleLetsTheJvmExit(@TempDir Path folder) throws Exception {
    String examples =
        EXAMPLE
            .matcher(Files.readString(Path.of("README.md")))
            .results()
            .map(found -> found.group(1))
            .collect(joining("}{", "{", "}"));
    Path source = Files.writeString(folder.resolve("Examples.java"), PROGRAM.formatted(examples));
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String classPath = System.getProperty("java.class.path");

    Process process =
        new ProcessBuilder(java, "-XX:TieredStopAtLevel=1", "-cp", classPath, source.toString())
            .redirectErrorStream(true)
            .start();
    closing(process::destroyForcibly);

    assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
    assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
        .containsPattern("Bobbin console: http://127\\.0\\.0\\.1:\\d+/\\p{XDigit}{32}/")
        .doesNotContain("Exception");
    assertThat(process.exitValue()).isZero();
  }
}
