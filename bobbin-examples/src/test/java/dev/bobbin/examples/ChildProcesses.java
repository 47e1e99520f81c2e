package dev.bobbin.examples;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;

/** Runs the demo or a script in a fresh folder, which keeps its output in "out" and "err". */
abstract class ChildProcesses {
  @TempDir Path work;

  record Ended(int status, String out, String err) {
    List<String> lines() {
      return out.lines().toList();
    }
  }

  static List<String> demo(String... arguments) {
    String java = System.getProperty("java.home") + "/bin/java";
    String classPath = System.getProperty("java.class.path");
    List<String> command = new ArrayList<>(List.of(java, "-cp", classPath, Demo.class.getName()));
    command.addAll(List.of(arguments));
    return command;
  }

  Ended shell(String script) throws Exception {
    Ended ended = run(List.of("bash", "-ec", script));
    assertThat(ended.status).as(ended.err).isZero();
    return ended;
  }

  Ended run(List<String> command) throws Exception {
    return waitFor(start(command));
  }

  Process start(List<String> command) throws IOException {
    return builder(command).start();
  }

  ProcessBuilder builder(List<String> command) {
    return new ProcessBuilder(command)
        .directory(work.toFile())
        .redirectOutput(work.resolve("out").toFile())
        .redirectError(work.resolve("err").toFile());
  }

  Ended waitFor(Process process) throws Exception {
    try {
      return new Ended(process.waitFor(), read("out"), read("err"));
    } finally {
      process.destroyForcibly();
    }
  }

  String read(String name) throws IOException {
    return Files.readString(work.resolve(name), ISO_8859_1);
  }
}
