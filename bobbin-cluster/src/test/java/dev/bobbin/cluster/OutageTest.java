package dev.bobbin.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.bobbin.cluster.TaskFailedException.Reason;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Broken connections and restarts, one at a time. */
class OutageTest extends Fixture {
  private LocalServer server;
  private Admin admin;
  private Relay relay;
  private ClusterQueue direct;

  @BeforeEach
  void start() throws IOException {
    server = closing(startServer());
    admin = closing(new Admin(server));
    relay = closing(new Relay(server));
    direct = closing(builder().connect(server.url()));
  }

  private ClusterQueue relayed() {
    return closing(builder().connect(relay.url()));
  }

  /** A short timeout may also pass on a busy machine, so this tries again. */
  private ClusterQueue impatient() {
    AtomicReference<ClusterQueue> queue = new AtomicReference<>();
    ClusterQueueBuilder builder = builder().timeout(Duration.ofMillis(400));
    eventually(
        () -> assertThat(catchThrowable(() -> queue.set(builder.connect(relay.url())))).isNull());
    return closing(queue.get());
  }

  @Test
  void taskMayOutlastItsWorkersLease() throws Exception {
    Duration lease = Duration.ofSeconds(3);
    worker(direct).lease(lease).start();
    var task = direct.submit(HOLD, "long");
    awaitHolding(1);
    worker(direct).start();

    admin.awaitLeaseClock(key("clock"), lease.plusSeconds(1));
    release.countDown();

    assertThat(result(task)).isEqualTo("long#1");
    assertThat(holding).hasSize(1);
  }

  @Test
  void runningTaskIsNotRepeatedAfterARestartWithTheAppendOnlyFile() throws Exception {
    LocalServer durable = closing(startServer("--appendonly", "yes", "--appendfsync", "always"));
    ClusterQueue queue = closing(builder().connect(durable.url()));
    worker(queue).threads(1).start();
    var task = queue.submit(HOLD, "long");
    awaitHolding(1);

    durable.restart();
    worker(queue).start();
    assertThat(result(queue.submit(ECHO, "back"))).isEqualTo("back");
    release.countDown();

    assertThat(result(task)).isEqualTo("long#1");
    assertThat(holding).hasSize(1);
  }

  @Test
  void outageLongerThanTheLeaseCostsALiveWorkerNothing() throws Exception {
    worker(relayed()).lease(Duration.ofMinutes(5)).start();
    var task = direct.submit(HOLD, "long");
    awaitHolding(1);

    // To the server, an outage is a gap in which nobody renews. Here a rival is back first.
    relay.cut();
    admin.call("HINCRBY", key("clock"), "at", -Duration.ofHours(1).toMillis());
    worker(direct).lease(SHORT_LEASE).start();
    assertThat(result(direct.submit(ECHO, "back"))).isEqualTo("back");
    relay.mend();
    release.countDown();

    assertThat(result(task)).isEqualTo("long#1");
    assertThat(holding).hasSize(1);
  }

  @Test
  void lateResultOfAReclaimedTaskIsIgnoredAndItsWorkerRejoins() throws Exception {
    ClusterWorker cutOff = worker(relayed()).lease(SHORT_LEASE).start();
    var task = direct.submit(HOLD, "twice");
    awaitHolding(1);
    relay.cut();
    ClusterWorker heir =
        direct.worker().handle(HOLD, (text, run) -> "heir#" + run.number()).start();
    assertThat(result(task)).isEqualTo("heir#2");
    heir.close();

    release.countDown();
    eventually(() -> assertThat(cutOff.pool().getCompletedTaskCount()).isOne());
    relay.mend();

    assertThat(result(direct.submit(ECHO, "rejoined"))).isEqualTo("rejoined");
    assertThat(result(direct.find(HOLD, task.id()).orElseThrow())).isEqualTo("heir#2");
  }

  @Test
  void taskWhoseDeliveryWasLostIsDeliveredAgain() throws Exception {
    release.countDown();
    relay.loseReplyWith("in the lost reply");
    worker(relayed()).start();

    assertThat(result(direct.submit(HOLD, "in the lost reply"))).endsWith("#1");
    assertThat(relay.hasLostTheReply()).isTrue();
    assertThat(holding).hasSize(1);
  }

  @Test
  void submissionWhoseReplyWasLostIsStoredOnce() throws Exception {
    ClusterQueue queue = relayed();
    relay.loseReplyWith("*0\r\n");

    var tasks = queue.submitAll(ECHO, numbers(300));

    assertThat(relay.hasLostTheReply()).isTrue();
    assertThat(admin.text("XLEN", key("stream"))).isEqualTo("300");
    worker(direct).start();
    assertThat(result(tasks.get(299))).isEqualTo("299");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void clientThatWasAwayGetsItsResult(boolean noticeHasExpired) throws Exception {
    var task = relayed().submit(ECHO, "while away");
    relay.cut();
    worker(direct).start();
    eventually(() -> assertThat(direct.size()).isZero());
    if (noticeHasExpired) {
      admin.call("DEL", admin.list("KEYS", key("inbox:*")).get(0));
    }

    relay.mend();

    assertThat(result(task)).isEqualTo("while away");
  }

  @Test
  void halfOpenConnectionsAreReplaced() throws Exception {
    worker(impatient()).start();
    result(direct.submit(ECHO, "before"));

    relay.silence();

    assertThat(result(direct.submit(ECHO, "after"))).isEqualTo("after");
  }

  @Test
  void submitterGetsAClearErrorAndAWorkerCanStillLeave() throws Exception {
    ClusterQueue queue = impatient();
    ClusterWorker worker = worker(queue).start();
    server.kill();

    assertThatThrownBy(() -> queue.submit(ECHO, "private data"))
        .isInstanceOf(ServerException.class)
        .hasMessageContainingAll(name, relay.url(), "may or may not be stored")
        .hasMessageNotContaining("private data");
    assertThatThrownBy(() -> builder().connect(server.url()))
        .isInstanceOf(ServerException.class)
        .hasMessageContaining("Connection refused");
    worker.close();
    assertThat(log).contains("could not sign off");
  }

  @Test
  void silentServerIsGivenUpOn() {
    ClusterQueue queue = impatient();
    admin.call("CLIENT", "PAUSE", Duration.ofDays(1).toMillis());

    assertThatThrownBy(() -> queue.submit(ECHO, "")).isInstanceOf(ServerException.class);
    assertThatThrownBy(() -> builder().timeout(Duration.ofMillis(200)).connect(server.url()))
        .isInstanceOf(ServerException.class)
        .hasMessageContaining(server.url());
  }

  @Test
  void restartWithoutPersistenceFailsTheLostTasksAndServesNewOnes() throws Exception {
    worker(direct).start();
    var running = direct.submit(HOLD, "running");
    var delayed = direct.task(ECHO, "delayed").delay(Duration.ofDays(1)).submit();
    awaitHolding(1);

    server.restart();

    failure(running, Reason.LOST);
    failure(delayed, Reason.LOST);
    release.countDown();
    assertThat(result(direct.submit(ECHO, "new"))).isEqualTo("new");
  }

  @Test
  void submitterWaitsWhileTheServerLoadsItsData() throws Exception {
    LocalServer slow =
        closing(startServer("--enable-debug-command", "local", "--key-load-delay", "200"));
    Admin slowAdmin = closing(new Admin(slow));
    ClusterQueue queue = closing(builder().connect(slow.url()));
    var before = queue.submit(ECHO, "before");
    slowAdmin.call("CONFIG", "SET", "loading-process-events-interval-bytes", "1024");
    slowAdmin.call("DEBUG", "POPULATE", 2_000);
    while (!slowAdmin.text("INFO", "errorstats").contains("LOADING")) {
      var reload = CompletableFuture.runAsync(() -> slowAdmin.call("DEBUG", "RELOAD"));
      while (!reload.isDone()) {
        queue.task(ECHO, "during").id("during").submit();
      }
    }
    worker(queue).start();

    assertThat(result(before)).isEqualTo("before");
  }
}
