package dev.bobbin.benchmarks;

import dev.bobbin.cluster.ClusterQueue;
import dev.bobbin.cluster.LocalServer;
import dev.bobbin.cluster.TaskType;
import java.io.IOException;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.redisson.Redisson;
import org.redisson.api.RExecutorService;
import org.redisson.api.RedissonClient;
import org.redisson.api.WorkerOptions;
import org.redisson.config.Config;

/**
 * Small tasks through a server on loopback. The submitter and the worker node each have their own
 * connections, as they would on two machines.
 *
 * @param together whether a round's tasks go in the quickest way that there is for many, or each by
 *     a call that returns once the server has it
 */
record ClusterRounds(boolean together) implements Round.Opener {
  private static final String QUEUE = "bench";

  @Override
  public Round open(Contender contender, int threads, int batch) throws IOException {
    LocalServer server = LocalServer.start();
    Round round =
        contender == Contender.BOBBIN
            ? bobbin(server.url(), threads, batch)
            : redisson(server.url(), threads, batch);
    return new Round(
        round.body(),
        () -> {
          try (server) {
            round.closer().close();
          }
        });
  }

  private Round bobbin(String url, int threads, int batch) {
    TaskType<Integer, Integer> echo = TaskType.of("echo", Integer.class, Integer.class);
    ClusterQueue node = ClusterQueue.builder(QUEUE).connect(url);
    node.worker().threads(threads).handle(echo, (value, attempt) -> value).start();
    ClusterQueue client = ClusterQueue.builder(QUEUE).connect(url);
    AutoCloseable closer =
        () -> {
          client.close();
          node.close();
        };
    List<Integer> ones = Collections.nCopies(batch, 1);
    return together
        ? new Round(
            () -> Round.sum(List.<Future<Integer>>copyOf(client.submitAll(echo, ones))), closer)
        : Round.ofFutures(batch, i -> client.submit(echo, 1), closer);
  }

  private Round redisson(String url, int threads, int batch) {
    Config config = new Config();
    config.useSingleServer().setAddress(url);
    RedissonClient node = Redisson.create(config);
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    node.getExecutorService(QUEUE)
        .registerWorkers(WorkerOptions.defaults().workers(threads).executorService(pool));
    RedissonClient client = Redisson.create(config);
    RExecutorService service = client.getExecutorService(QUEUE);
    // Its own call for a batch is several times slower than submitAsync.
    return Round.ofFutures(
        batch,
        i -> together ? service.submitAsync(new Echo(1)) : service.submit(new Echo(1)),
        () -> {
          client.shutdown();
          node.shutdown();
          pool.shutdownNow();
        });
  }

  private record Echo(int value) implements Callable<Integer>, Serializable {
    @Override
    public Integer call() {
      return value;
    }
  }
}
