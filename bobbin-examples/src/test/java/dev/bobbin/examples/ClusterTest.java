package dev.bobbin.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.bobbin.cluster.LocalServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ClusterTest extends ChildProcesses {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  @Test
  void everyResultArrivesThoughAWorkerIsKilled() throws Exception {
    Ended ended = runAndLeaveNothing(false);

    assertThat(ended.lines()).filteredOn(line -> line.contains("squared")).hasSize(24);
    assertThat(ended.out())
        .contains("24 squared is 576")
        .containsSubsequence("says A", "Killed A", "says B in attempt", "24 of 24 results");
    assertThat(ended.err()).doesNotContain("Exception");
    assertThat(ended.status()).isZero();
  }

  @Test
  void signalLeavesNothingBehind() throws Exception {
    assertThat(runAndLeaveNothing(true).err()).doesNotContain("Exception");
  }

  @Test
  void withNoServerItSaysHowToGetOne() throws Exception {
    ProcessBuilder builder = builder(demo("cluster"));
    builder.environment().put("PATH", work.toString());

    Ended ended = waitFor(builder.start());

    assertThat(ended.err()).contains("apt install redis-server");
    assertThat(ended.status()).isOne();
  }

  private Ended runAndLeaveNothing(boolean signal) throws Exception {
    Optional<String> missing = LocalServer.missing();
    assumeTrue(missing.isEmpty() || "true".equals(System.getenv("CI")), missing.orElse(""));
    Path temporary = Files.createDirectory(work.resolve("tmp"));
    List<String> command = demo("cluster");
    command.add(1, "-Djava.io.tmpdir=" + temporary);
    Process demo = start(command);
    await().atMost(PATIENCE).until(() -> read("out").contains("Workers") || !demo.isAlive());
    List<ProcessHandle> children = demo.children().toList();
    if (signal) {
      demo.destroy();
    }

    Ended ended = waitFor(demo);

    assertThat(children).as(ended.err()).isNotEmpty().noneMatch(ProcessHandle::isAlive);
    assertThat(temporary).isEmptyDirectory();
    return ended;
  }
}
