package dev.bobbin;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles every Java example in the README and the manual. */
class ManualTest {
  private static final Pattern EXAMPLE = Pattern.compile("(?ms)^```java\\R(.*?)^```");

  /** What the examples take for granted. */
  private static final String SETTING =
      """
      import static java.util.concurrent.TimeUnit.*;
      import static org.junit.jupiter.api.Assertions.assertEquals;
      import dev.bobbin.*;
      import java.io.*;
      import java.nio.file.*;
      import java.time.*;
      import java.util.*;
      import java.util.concurrent.*;

      abstract class Examples {
        interface Image {}
        interface Service { void abort(); void refresh(); }
        interface ThreadManager { void setupThread(); void cleanupThread(); }
        ThreadPool pool;
        ThreadManager threadManager;
        Service call, cache;
        ThreadLocal<String> REQUEST_ID, TENANT;
        ThreadLocal<Locale> LOCALE;
        List<Path> files;
        Object id, userId, order, partition;
        abstract Image render(Object id) throws IOException;
        abstract Duration retryAfter(Throwable failure);
        abstract void show(Image image);
        abstract void save(Object order);
        abstract void upload(byte[] content);
        abstract void alert(String request, Throwable failure);
      """;

  @TempDir Path folder;

  @Test
  void everyExampleCompiles() throws IOException {
    StringBuilder manual = new StringBuilder(Files.readString(Path.of("../README.md")));
    try (Stream<Path> pages = Files.list(Path.of("../docs"))) {
      for (Path page : pages.filter(file -> file.toString().endsWith(".md")).toList()) {
        manual.append(Files.readString(page));
      }
    }
    List<String> fragments =
        EXAMPLE.matcher(manual).results().map(found -> found.group(1)).collect(toList());

    assertThat(fragments.remove(firstProgram())).isTrue();
    assertThat(fragments).hasSizeGreaterThan(10);
    assertThat(errorsIn(fragments)).isEmpty();
  }

  @Test
  void firstProgramRunsAndEnds() throws Exception {
    Path source = Files.writeString(folder.resolve("Hello.java"), firstProgram());
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    Process program =
        new ProcessBuilder(java.toString(), "-cp", "target/classes", source.toString())
            .redirectErrorStream(true)
            .start();

    assertThat(program.inputReader().lines())
        .contains("The answer is 42")
        .anyMatch(line -> line.startsWith("Hello from hello-"));
    assertThat(program.waitFor()).isZero();
  }

  private static String firstProgram() throws IOException {
    String page = Files.readString(Path.of("../docs/getting-started.md"));
    return EXAMPLE.matcher(page).results().findFirst().orElseThrow().group(1);
  }

  @Test
  void exampleThatIsOutOfDateIsNoticed() throws IOException {
    assertThat(errorsIn(List.of("pool.halt();"))).contains("halt");
  }

  private String errorsIn(List<String> examples) throws IOException {
    StringBuilder source = new StringBuilder(SETTING);
    for (int i = 0; i < examples.size(); i++) {
      source.append("void example%d() throws Exception {%n%s}%n".formatted(i, examples.get(i)));
    }
    Path file = Files.writeString(folder.resolve("Examples.java"), source.append('}'));
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    String classPath = System.getProperty("java.class.path");
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, null, errors, "-proc:none", "-cp", classPath, file.toString());
    return status == 0 ? "" : errors.toString();
  }
}
