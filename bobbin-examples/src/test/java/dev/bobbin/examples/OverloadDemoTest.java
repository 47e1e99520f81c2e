package dev.bobbin.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.ThreadPool;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class OverloadDemoTest extends ChildProcesses {
  @Test
  void demoReportsEachTenantOnEachPoolAndEnds() throws Exception {
    Ended ended = run(demo("overload", "--seconds", "0.2"));

    assertThat(ended.out())
        .containsPattern("JDK +busy +80 +\\d+ \\( *\\d+%\\) +\\d+ +0 +\\d+ ms")
        .containsPattern("JDK +quiet +4 ")
        .containsPattern("Bobbin +busy +80 ")
        .containsPattern("Bobbin +quiet +4 ");
    assertThat(ended.err()).isEmpty();
    assertThat(ended.status()).isZero();
  }

  @Test
  void requestThatThePoolRefusesIsAnsweredWith503() throws Exception {
    ThreadPool closed = ThreadPool.builder("closed").build();
    closed.close();
    try (TenantService service = new TenantService(closed::executorForGroup)) {
      List<Tenant.Reply> replies = new Tenant("any", 1).visit(service, Duration.ofMillis(1));

      assertThat(replies).extracting(Tenant.Reply::status).containsExactly(503);
    }
  }

  @Test
  void badLengthIsRefusedByName() throws Exception {
    Ended ended = run(demo("overload", "--seconds", "0"));

    assertThat(ended.err()).contains("--seconds must be from");
    assertThat(ended.status()).isEqualTo(2);
  }
}
