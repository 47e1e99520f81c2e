package dev.bobbin.examples;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class BatchTest extends ChildProcesses {
  @Test
  @Timeout(value = 10, unit = MINUTES)
  void fiftyMillionItemsFitInA64MegabyteHeap() throws Exception {
    List<String> command = demo("batch");
    command.addAll(1, List.of("-Xmx64m", "-XX:+ExitOnOutOfMemoryError"));

    Ended ended = run(command);

    // The first of eight digits averages 2, and the other seven 4.5: 33.5 for each number.
    assertThat(ended.out())
        .containsSubsequence(
            " 10%   5,000,000 items", "100%  50,000,000 items", "add up to 1,675,000,000.");
    assertThat(ended.err()).isEmpty();
    assertThat(ended.status()).isZero();
  }
}
