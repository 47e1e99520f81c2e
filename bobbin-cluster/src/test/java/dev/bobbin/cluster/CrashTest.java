package dev.bobbin.cluster;

import static dev.bobbin.cluster.WorkerProcess.CRASH;
import static dev.bobbin.cluster.WorkerProcess.SQUARE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.cluster.TaskFailedException.Reason;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Workers in JVMs of their own, which die. */
class CrashTest extends Fixture {
  private static final int TASKS = 100_000;
  private static final int BATCH = 1_000;

  private Process startWorker(String url, int threads, int attempts) throws IOException {
    var command = java(WorkerProcess.class.getName(), url, name, "" + threads, "" + attempts);
    Process worker =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
    closing(() -> worker.destroyForcibly().waitFor());
    return worker;
  }

  @Test
  @Timeout(300)
  void noneOfAHundredThousandTasksIsLostToAKillARestartAndACut() throws Exception {
    LocalServer server = closing(startServer("--appendonly", "yes", "--appendfsync", "always"));
    Relay relay = closing(new Relay(server));
    Process victim = startWorker(server.url(), 64, 3);
    ClusterQueue queue = closing(builder().capacity(2 * TASKS).connect(relay.url()));
    var onTheVictim = queue.submit(HOLD, "rescued");
    assertThat(victim.inputReader().readLine()).isEqualTo("hanging");
    startWorker(relay.url(), 128, 3);
    startWorker(server.url(), 32, 3);
    Admin admin = closing(new Admin(server));
    eventually(() -> assertThat(admin.text("ZCARD", key("leases"))).isEqualTo("3"));

    List<ClusterTask<Long>> tasks = new ArrayList<>();
    while (tasks.size() < TASKS) {
      var numbers = IntStream.range(tasks.size(), tasks.size() + BATCH).boxed().toList();
      tasks.addAll(queue.submitAll(SQUARE, numbers));
      // Each blow falls while the batch just submitted is being worked on.
      switch (tasks.size()) {
        case 20_000 -> victim.destroyForcibly().waitFor();
        case 40_000 -> server.restart();
        case 60_000, 80_000 -> {
          relay.cut();
          relay.mend();
        }
        default -> result(tasks.get(Math.max(0, tasks.size() - 10 * BATCH)));
      }
    }

    for (int i = 0; i < TASKS; i++) {
      assertThat(result(tasks.get(i))).isEqualTo((long) i * i);
    }
    assertThat(result(onTheVictim)).isEqualTo("rescued");
    assertThat(queue.size()).isZero();
    assertThat(admin.text("XLEN", key("stream"))).isEqualTo("0");
    eventually(() -> assertThat(admin.text("ZCARD", key("leases"))).isEqualTo("2"));
  }

  @Test
  void taskThatKillsItsWorkersIsSetAsideWithoutItsNeighbourAndCanBeRetried() throws Exception {
    LocalServer server = closing(startServer());
    ClusterQueue queue = closing(builder().connect(server.url()));
    var poison = queue.task(CRASH, "boom").id("poison").submit();
    var innocent = queue.submit(HOLD, "innocent");

    assertThat(startWorker(server.url(), 4, 2).waitFor()).isOne();
    assertThat(startWorker(server.url(), 4, 2).waitFor()).isOne();
    worker(queue).maxAttempts(2).handle(CRASH, (text, attempt) -> attempt.number()).start();
    release.countDown();

    failure(poison, Reason.SET_ASIDE);
    assertThat(result(innocent)).startsWith("innocent");
    assertThat(queue.size()).isOne();
    assertThat(queue.listSetAside(10))
        .singleElement()
        .satisfies(task -> assertThat(task.json()).contains("crash", "boom"));
    assertThat(queue.retry("poison")).isTrue();
    assertThat(queue.retry("poison")).isFalse();
    assertThat(result(queue.find(CRASH, "poison").orElseThrow())).isOne();
  }

  @Test
  void lastAttemptsRunOneAtATimeAndADeathInCompanyBlamesNobody() throws Exception {
    LocalServer server = closing(startServer());
    Admin admin = closing(new Admin(server));
    ClusterQueue queue = closing(builder().connect(server.url()));
    var tasks = queue.submitAll(HOLD, numbers(3));
    admin.call("DEL", key("stream"));
    tasks.forEach(task -> admin.call("XADD", key("stream"), "*", "id", task.id(), "attempt", 3));
    admin.call("XGROUP", "CREATE", key("stream"), "workers", 0);
    admin.call("XREADGROUP", "GROUP", "workers", "dead", "STREAMS", key("stream"), ">");
    admin.call("ZADD", key("leases"), 0, "dead");

    worker(queue).threads(8).start();
    admin.awaitLeaseClock(key("clock"), Duration.ofMillis(250));

    awaitHolding(1);
    release.countDown();
    for (var task : tasks) {
      assertThat(result(task)).endsWith("#4");
    }
  }
}
