package dev.bobbin.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bobbin.cluster.TaskFailedException.Reason;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class OnServerTest extends WorkerContract {
  private LocalServer server;
  private Admin admin;

  @BeforeEach
  void start() throws IOException {
    server = closing(startServer());
    admin = closing(new Admin(server));
  }

  @Override
  ClusterQueue open(ClusterQueueBuilder builder) {
    return closing(builder.connect(server.url()));
  }

  @Test
  void anotherClientFindsATaskBeforeAndAfterItEnds() throws Exception {
    ClusterQueue submitter = open();
    String id = submitter.submit(ECHO, "hello").id();
    submitter.close();
    var early = open().find(ECHO, id).orElseThrow();
    worker(open()).start();

    assertThat(result(early)).isEqualTo("hello");
    assertThat(result(open().find(ECHO, id).orElseThrow())).isEqualTo("hello");
  }

  @Test
  void namesThatLookLikeKeysDoNotCollide() {
    List<String> names = List.of("a", "{a}", "a}:result:", "a:tasks", "a b", "a+b", "}", "a\nb");
    List<ClusterQueue> queues =
        names.stream().map(each -> open(ClusterQueue.builder(each))).toList();

    queues.forEach(queue -> queue.submit(ECHO, ""));

    assertThat(queues).allSatisfy(queue -> assertThat(queue.size()).isOne());
    assertThat(admin.list("KEYS", "*"))
        .allSatisfy(key -> assertThat((String) key).matches("bobbin:1:\\{[^{}:]+}:[a-z]+"));
  }

  @Test
  void onlyAnEmptyStreamAndKeysThatExpireAreLeft() throws Exception {
    ClusterQueue queue = open();
    ClusterWorker worker = worker(queue).start();
    result(queue.submitAll(ECHO, numbers(100)).get(99));
    queue.task(ECHO, "").delay(Duration.ofDays(1)).submit().cancel(false);
    eventually(() -> assertThat(queue.size()).isZero());
    worker.close();
    queue.submit(ECHO, "").cancel(false);
    queue.close();

    assertThat(admin.list("KEYS", "*"))
        .filteredOn(key -> admin.text("PTTL", key).equals("-1"))
        .isSubsetOf(key("stream"), key("bell"), key("clock"));
    assertThat(admin.text("XLEN", key("stream"))).isEqualTo("0");
    assertThat(admin.list("XINFO", "CONSUMERS", key("stream"), "workers")).isEmpty();
    eventually(() ->
        assertThat(Thread.getAllStackTraces().keySet())
            .noneMatch(thread -> thread.getName().startsWith(name)));
  }

  @Test
  void inboxOfABusyClientDoesNotGrow() throws Exception {
    ClusterQueue queue = open();
    worker(queue).start();
    for (String each : numbers(250)) {
      result(queue.submit(ECHO, each));
    }

    Object inbox = admin.list("KEYS", key("inbox:*")).get(0);
    eventually(() -> assertThat(admin.list("XRANGE", inbox, "-", "+")).hasSizeBetween(1, 100));
  }

  @Test
  void damagedRecordsFailAloneAndANewerVersionIsKept() throws Exception {
    ClusterQueue queue = open();
    List<String> damaged = List.of("", "null", "[1]", "{\"version\":1", "{}", "{\"version\":1}");
    var tasks = queue.submitAll(ECHO, damaged);
    for (int i = 0; i < tasks.size(); i++) {
      admin.call("HSET", key("tasks"), tasks.get(i).id(), damaged.get(i));
    }
    admin.call("XADD", key("stream"), "*", "what", "ever");
    var newer = queue.submit(ECHO, "");
    String record = "{\"version\":2,\"type\":{\"name\":\"echo\"}}";
    admin.call("HSET", key("tasks"), newer.id(), record);
    worker(queue).start();

    tasks.forEach(task -> failure(task, Reason.MALFORMED));
    assertThat(failure(newer, Reason.SET_ASIDE)).hasMessageContaining("format version 2");
    assertThat(queue.listSetAside(10)).extracting(SetAsideTask::json).containsExactly(record);
    assertThat(result(queue.submit(ECHO, "fine"))).isEqualTo("fine");
    assertThat(queue.size()).isOne();
    assertThat(queue.cancel(newer.id())).isTrue();
    assertThat(queue.listSetAside(10)).isEmpty();
  }

  @Test
  void serverThatEvictsIsRefused() {
    admin.call("CONFIG", "SET", "maxmemory", "100mb", "maxmemory-policy", "allkeys-lru");

    assertThatThrownBy(this::open).hasMessageContainingAll("allkeys-lru", "noeviction");
  }

  @Test
  void serverOutOfMemoryRefusesTasksButLetsWorkersDrain() throws Exception {
    ClusterQueue queue = open();
    var stored = queue.submit(ECHO, "stored");
    admin.call("CONFIG", "SET", "maxmemory", "1");

    assertThatThrownBy(() -> queue.submit(ECHO, ""))
        .isInstanceOf(RejectedExecutionException.class)
        .hasMessageContaining("maxmemory");
    worker(queue).start();
    assertThat(result(stored)).isEqualTo("stored");
  }
}
