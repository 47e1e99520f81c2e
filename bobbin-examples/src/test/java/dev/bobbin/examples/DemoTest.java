package dev.bobbin.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the demo in a JVM of its own, beside the real find and sha256sum. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "compares with GNU find and sha256sum")
class DemoTest extends ChildProcesses {
  private static final String ODD_TREE =
      """
      mkdir -p d/sub/deep d/empty-folder @at; ln -s d link; cd d
      for name in plain 'two  spaces ' $'new\\nline' $'cr\\r' 'back\\slash' $'not\\xff\\xfeutf8' \
          $'\\xc3\\xa9\\xe6\\x97\\xa5' - 'a+b%41?#' .hidden sub/deep/leaf ../@at/x; do
        printf %s "$name" > "./$name"
      done
      : > empty; head -c 300000 /dev/urandom > large; mkfifo pipe; ln -s plain soft; ln -s . loop
      """;

  @ParameterizedTest
  @ValueSource(strings = {"d", "d/", "./d//", "d/sub/..", "link", "link/", "d/plain", "@at"})
  void checksumPrintsExactlyWhatSha256sumDoes(String dir) throws Exception {
    shell(ODD_TREE);
    Ended expected = shell("find " + dir + " -type f -exec sha256sum {} +");

    Ended actual = run(demo("checksum", dir));

    assertThat(actual.lines()).containsExactlyInAnyOrderElementsOf(expected.lines());
    assertThat(actual.err()).contains("Hashed " + expected.lines().size() + " files");
    assertThat(actual.status()).isZero();
  }

  @Test
  void treeThatIsDeeperThanTheLimitOnOpenFilesIsHashedWhole() throws Exception {
    shell(
        """
        path=d$(printf '/d%.0s' {1..1500}); mkdir -p $path
        for depth in 0 31 32 33 700 1500; do echo $depth > ${path:0:2*depth+1}/file; done
        """);
    List<String> command = demo("checksum", "d");
    command.addAll(0, List.of("bash", "-c", "ulimit -n 1024; exec \"$@\"", "-"));
    try {
      Ended expected = shell("find d -type f -exec sha256sum {} +");

      Ended actual = run(command);

      assertThat(actual.lines()).hasSize(6).containsExactlyInAnyOrderElementsOf(expected.lines());
      assertThat(actual.status()).isZero();
    } finally {
      // JUnit's own clean-up would need a file open for each level.
      shell("rm -r d");
    }
  }

  @Test
  void withNoArgumentsItHashesTheRunningJdk() throws Exception {
    Ended ended = run(demo());

    assertThat(ended.out()).contains("  " + System.getProperty("java.home") + "/lib/modules\n");
    assertThat(ended.err()).contains("100%");
    assertThat(ended.status()).isZero();
  }

  @Test
  void unreadableFilesAreNamedAndTheRestIsDone() throws Exception {
    shell("mkdir -p d/locked; echo a > d/fine; echo b > d/secret; chmod 0 d/secret d/locked");
    List<String> command = demo("checksum", "d");
    if (Files.isReadable(work.resolve("d/secret"))) {
      assumeTrue(shell("command -v setpriv; true").lines().size() == 1, "root needs setpriv");
      String drop = "=-dac_override,-dac_read_search";
      command.addAll(0, List.of("setpriv", "--bounding-set" + drop, "--inh-caps" + drop));
    }

    Ended ended = run(command);

    assertThat(ended.lines()).isEqualTo(shell("sha256sum d/fine").lines());
    assertThat(ended.err())
        .contains("d/secret: Permission denied", "d/locked: Permission denied", "Unreadable: 2");
    assertThat(ended.status()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"nowhere", ""})
  void missingFolderIsNamed(String dir) throws Exception {
    Ended ended = run(demo("checksum", dir));

    assertThat(ended.err()).contains("checksum: " + dir + ": No such file or directory");
    assertThat(ended.out()).isEmpty();
    assertThat(ended.status()).isEqualTo(1);
  }

  @Test
  void signalStopsItInTheMiddleOfAFile() throws Exception {
    shell("mkdir d; truncate -s 1T d/sparse");
    Process process = start(demo("checksum", "d"));
    try {
      await().atMost(Duration.ofSeconds(60)).until(() -> read("err").contains("0/1"));
    } finally {
      // SIGTERM takes the same way as Ctrl-C, which a build in the background ignores.
      process.destroy();
    }

    Ended ended = waitFor(process);
    assertThat(ended.err()).contains("Stopped early. Hashed 0 files").doesNotContain("Exception");
    assertThat(ended.out()).isEmpty();
    assertThat(ended.status()).isNotZero();
  }

  @Test
  void outputThatCannotBeWrittenIsAFailure() throws Exception {
    shell("mkdir d; echo a > d/file");

    Process process = builder(demo("checksum", "d")).redirectOutput(new File("/dev/full")).start();

    assertThat(process.waitFor()).isEqualTo(1);
    assertThat(read("err")).contains("checksum: standard output: ", "Stopped early");
  }

  @Test
  void closedPipeStopsItInTheMiddleOfAFile() throws Exception {
    // More lines than a pipe holds, and a second thread to hash them beside the large file.
    shell("mkdir d; truncate -s 1T d/sparse; touch d/{1..2000}");
    List<String> command = demo("checksum", "d");
    command.add(1, "-XX:ActiveProcessorCount=2");

    Process process = builder(command).redirectOutput(Redirect.PIPE).start();
    process.getInputStream().close();

    Ended ended = waitFor(process);
    assertThat(ended.err())
        .contains("standard output: ", "Stopped early")
        .doesNotContain("Exception");
    assertThat(ended.status()).isEqualTo(1);
  }

  @Test
  void depotDeliversEightRefusesTwoAndShrinks() throws Exception {
    Ended ended = run(demo("depot"));

    assertThat(ended.lines()).filteredOn(line -> line.contains("delivered by")).hasSize(8);
    assertThat(ended.out())
        .containsSubsequence(
            "Parcel  5 accepted: 2 out, 3 on the shelf",
            "Parcel  8 accepted: 5 out, 3 on the shelf",
            "Parcel  9 refused",
            "Parcel 10 refused",
            "8 delivered, 2 refused",
            "2 couriers stay",
            "Parcel 11 refused",
            "it is shut down");
    assertThat(ended.status()).isZero();
  }

  @Test
  void timersShowsTheDelayedTaskAndBothRhythms() throws Exception {
    Ended ended = run(demo("timers"));

    assertThat(ended.lines()).filteredOn(line -> line.contains("ms  delayed")).hasSize(1);
    assertThat(ended.lines()).filteredOn(line -> line.contains("ms  fixed rate")).hasSize(5);
    assertThat(ended.lines()).filteredOn(line -> line.contains("ms  fixed delay")).hasSize(5);
    assertThat(ended.status()).isZero();
  }
}
