package dev.bobbin.stress.ordering;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.stress.Depth;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.openjdk.jcstress.Main;
import org.openjdk.jcstress.infra.Status;
import org.openjdk.jcstress.infra.collectors.DiskReadCollector;
import org.openjdk.jcstress.infra.collectors.InProcessCollector;
import org.openjdk.jcstress.infra.collectors.TestResult;
import org.openjdk.jcstress.infra.grading.ReportUtils;
import org.openjdk.jcstress.infra.runners.TestList;

/** Runs every jcstress test. The reports are left in {@code target/jcstress}. */
@Tag("ordering")
class OrderingTest {
  /** The interpreter reorders the least, and is left out. */
  enum Jit {
    C1("-XX:TieredStopAtLevel=1"),
    C2_SHUFFLING("-XX:+UnlockDiagnosticVMOptions -XX:+StressLCM -XX:+StressGCM -XX:+StressIGVN");

    final String flags;

    Jit(String flags) {
      this.flags = flags;
    }
  }

  @ParameterizedTest
  @EnumSource
  void noForbiddenOutcomeIsSeen(Jit jit) throws Exception {
    Path reports = Files.createDirectories(Path.of("target", "jcstress"));
    Path directory = Files.createTempDirectory(reports, jit + "-");

    int exitCode = runJcstress(jit, directory);

    List<TestResult> results = ReportUtils.mergedByName(readResults(directory));
    results.forEach(
        result -> System.out.printf("%,12d %s%n", result.getTotalCount(), result.getName()));
    assertThat(results)
        .filteredOn(result -> !passed(result))
        .extracting(TestResult::getName)
        .as("tests that failed, broke or took no sample; see %s", directory)
        .isEmpty();
    assertThat(results)
        .extracting(TestResult::getName)
        .as("tests that ran, which takes two cores")
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(TestList.tests());
    assertThat(exitCode).as("exit code of jcstress").isZero();
  }

  private static boolean passed(TestResult result) {
    return result.status() == Status.NORMAL && result.grading().isPassed && !result.isEmpty();
  }

  private static int runJcstress(Jit jit, Path directory) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.add("-Djcstress.link.address=" + InetAddress.getLoopbackAddress().getHostAddress());
    command.add(Main.class.getName());
    command.addAll(List.of("-jvmArgs", jit.flags, "-sc", "false", "-f", "1", "-fsm", "1"));
    command.addAll(List.of("-time", "800", "-iters", String.valueOf(Depth.times(1))));
    // Few states at a time, as each holds a whole pool.
    command.addAll(List.of("-strideSize", "32", "-strideCount", "4"));
    Process jcstress =
        new ProcessBuilder(command).directory(directory.toFile()).redirectErrorStream(true).start();
    try {
      // On another thread, so that a timeout can interrupt this one.
      CompletableFuture<Void> echo = CompletableFuture.runAsync(() -> echo(jcstress, directory));
      int exitCode = jcstress.waitFor();
      echo.join();
      return exitCode;
    } finally {
      jcstress.descendants().forEach(ProcessHandle::destroyForcibly);
      jcstress.destroyForcibly();
    }
  }

  private static void echo(Process jcstress, Path directory) {
    try (BufferedReader output = jcstress.inputReader();
        PrintStream log = new PrintStream(directory.resolve("output.txt").toFile())) {
      output
          .lines()
          .filter(line -> !line.isBlank())
          .forEach(line -> {
            log.println(line);
            System.out.println(line);
          });
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static Collection<TestResult> readResults(Path directory)
      throws IOException, ClassNotFoundException {
    InProcessCollector results = new InProcessCollector();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, "*.bin.gz")) {
      for (Path file : files) {
        DiskReadCollector reader = new DiskReadCollector(file.toString(), results);
        reader.dump();
        reader.close();
      }
    }
    return results.getTestResults();
  }
}
