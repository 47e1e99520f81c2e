package dev.bobbin.cluster;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.bobbin.cluster.TaskFailedException.Reason;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;

/** What all tests share. It closes what they open, and collects what is logged. */
abstract class Fixture {
  static final Duration PATIENCE = Duration.ofSeconds(60);
  static final Duration SHORT_LEASE = Duration.ofSeconds(1);
  static final TaskType<String, String> ECHO = TaskType.of("echo", String.class, String.class);
  static final TaskType<String, String> HOLD = TaskType.of("hold", String.class, String.class);

  final String name = UUID.randomUUID().toString();
  final StringBuffer log = new StringBuffer();

  /** The arguments of the {@link #HOLD} tasks that have started. They end once it is released. */
  final List<String> holding = new CopyOnWriteArrayList<>();

  final CountDownLatch release = new CountDownLatch(1);

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  /** Maven counts skipped tests, but does not show their reasons. */
  @BeforeAll
  static void sayIfNoServerIsInstalled() {
    LocalServer.missing().ifPresent(why -> System.err.println("Some tests need a server. " + why));
  }

  @BeforeEach
  void collectTheLog() {
    Logger root = Logger.getLogger("");
    Stream.of(root.getHandlers()).forEach(root::removeHandler);
    root.addHandler(
        new Handler() {
          @Override
          public void publish(LogRecord record) {
            log.append(new SimpleFormatter().format(record));
          }

          @Override
          public void flush() {}

          @Override
          public void close() {}
        });
  }

  @AfterEach
  void closeAll() throws Exception {
    release.countDown();
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }

  /** Skips the test if no server is installed, but not under CI. */
  static void assumeServer() {
    Optional<String> missing = LocalServer.missing();
    assumeTrue(missing.isEmpty() || "true".equals(System.getenv("CI")), missing.orElse(""));
  }

  static LocalServer startServer(String... options) throws IOException {
    assumeServer();
    return LocalServer.start(options);
  }

  static int freePort() throws IOException {
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  ClusterQueueBuilder builder() {
    return ClusterQueue.builder(name).timeout(Duration.ofSeconds(20));
  }

  ClusterWorkerBuilder worker(ClusterQueue queue) {
    return queue
        .worker()
        .threads(2)
        .handle(ECHO, (text, attempt) -> text)
        .handle(
            HOLD,
            (text, attempt) -> {
              holding.add(text);
              release.await();
              return text + "#" + attempt.number();
            });
  }

  String key(String suffix) {
    return "bobbin:1:{" + name + "}:" + suffix;
  }

  static List<String> java(String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    Collections.addAll(command, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx128m");
    Collections.addAll(command, "-cp", System.getProperty("java.class.path"));
    Collections.addAll(command, arguments);
    return command;
  }

  static List<String> numbers(int count) {
    return IntStream.range(0, count).mapToObj(Integer::toString).toList();
  }

  static <R> R result(Future<R> task) throws Exception {
    return task.get(PATIENCE.toSeconds(), SECONDS);
  }

  static TaskFailedException failure(ClusterTask<?> task, Reason reason) {
    Throwable thrown = catchThrowable(() -> result(task));
    assertThat(thrown).hasCauseInstanceOf(TaskFailedException.class);
    TaskFailedException failure = (TaskFailedException) thrown.getCause();
    assertThat(failure.reason()).as(failure.getMessage()).isEqualTo(reason);
    assertThat(failure.taskId()).isEqualTo(task.id());
    return failure;
  }

  static void eventually(ThrowingRunnable assertion) {
    Awaitility.await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .atMost(PATIENCE)
        .untilAsserted(assertion);
  }

  void awaitHolding(int tasks) {
    eventually(() -> assertThat(holding).hasSize(tasks));
  }
}
