package dev.bobbin.cluster;

import java.io.IOException;
import java.util.concurrent.CountDownLatch;

/** A worker in a JVM of its own, which ends when its standard input does. */
final class WorkerProcess {
  static final TaskType<Integer, Long> SQUARE = TaskType.of("square", Integer.class, Long.class);
  static final TaskType<String, Integer> CRASH = TaskType.of("crash", String.class, Integer.class);

  private WorkerProcess() {}

  /** Takes the server's URL, the queue's name, the number of threads and of attempts. */
  public static void main(String[] args) throws IOException {
    CountDownLatch bystander = new CountDownLatch(1);
    ClusterQueue.builder(args[1])
        .connect(args[0])
        .worker()
        .threads(Integer.parseInt(args[2]))
        .maxAttempts(Integer.parseInt(args[3]))
        .lease(Fixture.SHORT_LEASE)
        .handle(SQUARE, (number, attempt) -> (long) number * number)
        .handle(Fixture.HOLD, (text, attempt) -> attempt.number() == 1 ? hang(bystander) : text)
        .handle(
            CRASH,
            (text, attempt) -> {
              if (attempt.number() == 1) {
                bystander.await();
              }
              Runtime.getRuntime().halt(1);
              return 0;
            })
        .start();
    System.in.readAllBytes();
    Runtime.getRuntime().halt(0);
  }

  private static String hang(CountDownLatch started) throws InterruptedException {
    started.countDown();
    System.out.println("hanging");
    new CountDownLatch(1).await();
    return "never";
  }
}
