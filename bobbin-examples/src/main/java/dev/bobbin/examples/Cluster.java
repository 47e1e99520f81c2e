package dev.bobbin.examples;

import dev.bobbin.cluster.ClusterQueue;
import dev.bobbin.cluster.LocalServer;
import dev.bobbin.examples.ClusterNode.Square;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;

/** Shares a job between two worker processes, and kills one of them. */
@Command(name = "cluster", description = "Kill one of two worker processes, and lose no task.")
final class Cluster implements Callable<Integer> {
  private static final int TASKS = 24;
  private static final int KILL_AFTER_RESULTS = 3;

  private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();
  private final List<Square> results = new ArrayList<>();

  @Override
  public Integer call() throws IOException {
    Optional<String> missing = LocalServer.missing();
    if (missing.isPresent()) {
      System.err.println(missing.get());
      return 1;
    }
    StopSignal signal = new StopSignal(() -> stopped.complete(true));
    try (LocalServer server = LocalServer.start();
        ClusterNode victim = new ClusterNode("A", server.url());
        ClusterNode survivor = new ClusterNode("B", server.url());
        ClusterQueue queue = ClusterQueue.builder(ClusterNode.QUEUE).connect(server.url())) {
      System.out.printf("The server is at %s.%n", server.url());
      System.out.printf(
          "Workers A and B are processes %s and %s.%n%n",
          victim.awaitReady(), survivor.awaitReady());
      CompletableFuture.anyOf(submitJob(queue, victim), stopped).join();
      return summarize();
    } finally {
      signal.release();
    }
  }

  private CompletableFuture<Void> submitJob(ClusterQueue queue, ClusterNode victim) {
    List<Integer> numbers = IntStream.rangeClosed(1, TASKS).boxed().toList();
    return CompletableFuture.allOf(
        queue.submitAll(ClusterNode.SQUARE, numbers).stream()
            .map(task -> task.toCompletableFuture().thenAccept(result -> show(result, victim)))
            .toArray(CompletableFuture<?>[]::new));
  }

  private synchronized void show(Square result, ClusterNode victim) {
    results.add(result);
    System.out.printf(
        "%2s squared is %3s, says %s%s%n",
        result.number(),
        result.square(),
        result.worker(),
        result.attempt() > 1 ? " in attempt " + result.attempt() : "");
    long byVictim = results.stream().filter(each -> each.worker().equals(victim.name)).count();
    if (result.worker().equals(victim.name) && byVictim == KILL_AFTER_RESULTS) {
      victim.kill();
      System.out.printf(
          "%nKilled A. What it held goes to B once its lease of %s s has run out.%n%n",
          ClusterNode.LEASE.toSeconds());
    }
  }

  private synchronized int summarize() {
    System.out.printf(
        "%n%s of %s results arrived, %s of them from another attempt.%n",
        results.size(), TASKS, results.stream().filter(each -> each.attempt() > 1).count());
    return results.size() == TASKS ? 0 : 1;
  }
}
