package dev.bobbin;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What a program printed in a JVM of its own, which it left with status 0. */
record ForkedJvm(String out, String err) {
  static ForkedJvm run(List<String> options, Class<?> program, String... arguments)
      throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(options);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), program.getName()));
    command.addAll(List.of(arguments));
    Path out = Files.createTempFile("bobbin", ".out");
    Path err = Files.createTempFile("bobbin", ".err");
    Process process =
        new ProcessBuilder(command)
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
    try {
      boolean ended = process.waitFor(100, SECONDS);
      ForkedJvm printed = new ForkedJvm(Files.readString(out), Files.readString(err));
      assertThat(ended).as("the end of %s", printed).isTrue();
      assertThat(process.exitValue()).as("the status of %s", printed).isZero();
      return printed;
    } finally {
      process.destroyForcibly();
      Files.delete(out);
      Files.delete(err);
    }
  }
}
