package dev.bobbin.examples;

import dev.bobbin.cluster.ClusterQueue;
import dev.bobbin.cluster.TaskHandler.Attempt;
import dev.bobbin.cluster.TaskType;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;

/** A worker process of the {@link Cluster} demo. */
final class ClusterNode implements AutoCloseable {
  static final String QUEUE = "squares";
  static final TaskType<Integer, Square> SQUARE =
      TaskType.of("square", Integer.class, Square.class);
  static final Duration LEASE = Duration.ofSeconds(2);

  private static final long WORK_MILLIS = 500;

  final String name;
  private final Process process;

  record Square(int number, int square, String worker, int attempt) {}

  ClusterNode(String name, String url) throws IOException {
    this.name = name;
    this.process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:-UsePerfData", // A killed JVM would leave that file behind.
                "-cp",
                System.getProperty("java.class.path"),
                ClusterNode.class.getName(),
                name,
                url)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
  }

  /** Waits until the worker has started, and returns its process id. */
  long awaitReady() throws IOException {
    if (process.inputReader().lines().noneMatch("ready"::equals)) {
      throw new IOException("Worker " + name + " did not start.");
    }
    return process.pid();
  }

  void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    kill();
  }

  /** Works until standard input ends, so that it never outlives the demo. */
  public static void main(String[] args) throws IOException {
    ClusterQueue.builder(QUEUE)
        .connect(args[1])
        .worker()
        .threads(2)
        .lease(LEASE)
        .handle(SQUARE, (number, attempt) -> square(number, args[0], attempt))
        .start();
    System.out.println("ready");
    System.in.readAllBytes();
    System.exit(0);
  }

  private static Square square(int number, String worker, Attempt attempt)
      throws InterruptedException {
    Thread.sleep(WORK_MILLIS);
    return new Square(number, number * number, worker, attempt.number());
  }
}
