package dev.bobbin.agents;

import static dev.bobbin.agents.UnderAgent.check;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bobbin.Overflow;
import dev.bobbin.StopReport;
import dev.bobbin.ThreadPool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Supplier;

/** A task that waits in a queue can be removed, handed back and dropped under an agent too. */
record QueuedTasks(Ambient ambient) {
  private static final long USER = 7;

  private record Job(int rank, Ambient ambient, List<String> log)
      implements Runnable, Comparable<Job> {
    @Override
    public void run() {
      log.add("job " + rank + " for user " + ambient.user());
    }

    @Override
    public int compareTo(Job other) {
      return Integer.compare(rank, other.rank);
    }
  }

  void checkAll() {
    checkQueue("a user's queue", () -> new ThreadPool(1, 1, 1, SECONDS, queueOfFour()));
    checkQueue("Bobbin's queue", () -> ThreadPool.builder("q").threads(1).queueCapacity(4).build());
    check(
        "a priority queue",
        () ->
            assertThat(runRanked(new ThreadPool(1, 1, 1, SECONDS, new PriorityBlockingQueue<>())))
                .containsExactly("job 1 for user 1", "job 2 for user 2", "job 3 for user 3"));
  }

  private void checkQueue(String on, Supplier<ThreadPool> pools) {
    check(
        "remove and shutdownNow on " + on,
        () ->
            assertThat(removeAndHandBack(pools.get()))
                .contains("removed: true", "job 2 for user " + USER)
                .isEqualTo(
                    removeAndHandBack(new ThreadPoolExecutor(1, 1, 1, SECONDS, queueOfFour()))));
    check("dropping on " + on, () -> ambient.as(USER, () -> dropFutures(pools.get())));
  }

  /** Returns all that a program can see. */
  private List<String> removeAndHandBack(ThreadPoolExecutor pool) throws Exception {
    List<String> log = new CopyOnWriteArrayList<>();
    occupy(pool, new CountDownLatch(1));
    Runnable removed = new Job(1, ambient, log);
    Runnable named = new Job(2, ambient, log);
    Runnable lambda = () -> log.add("a lambda for user " + ambient.user());
    ambient.as(
        USER,
        () -> {
          List.of(removed, named, lambda).forEach(pool::execute);
          return pool.submit(new Job(3, ambient, log));
        });

    log.add("removed: " + pool.remove(removed));
    List<Runnable> handedBack = pool.shutdownNow();

    log.add("the same objects: " + (handedBack.get(0) == named) + (handedBack.get(1) == lambda));
    handedBack.forEach(Runnable::run);
    return log;
  }

  private Void dropFutures(ThreadPool pool) throws Exception {
    occupy(pool, new CountDownLatch(1));
    pool.setRejectedExecutionHandler(Overflow.discardOldest());
    CompletableFuture<Long> stage = CompletableFuture.supplyAsync(ambient::user, pool);
    List<Future<?>> futures = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      FutureTask<String> foreign = new FutureTask<>(() -> "never");
      pool.execute(foreign);
      futures.add(foreign);
      futures.add(pool.submit(() -> "never"));
      futures.add(new ExecutorCompletionService<>(pool).submit(() -> "never"));
    }
    assertThat(futures.subList(0, 3)).allMatch(Future::isCancelled);
    pool.setRejectedExecutionHandler(Overflow.discard());
    assertThatThrownBy(() -> CompletableFuture.runAsync(() -> {}, pool))
        .isInstanceOf(RejectedExecutionException.class);

    StopReport report = pool.stopAfterRunning(Duration.ZERO);

    assertThat(futures).allMatch(Future::isCancelled);
    assertThat(report.handedBack()).hasSize(1).first().satisfies(Runnable::run);
    assertThat(stage).isCompletedWithValue(USER);
    return null;
  }

  private List<String> runRanked(ThreadPool pool) throws Exception {
    List<String> log = new CopyOnWriteArrayList<>();
    CountDownLatch gate = new CountDownLatch(1);
    occupy(pool, gate);
    for (int rank : List.of(3, 1, 2)) {
      ambient.as(
          rank,
          () -> {
            pool.execute(new Job(rank, ambient, log));
            return null;
          });
    }
    gate.countDown();
    pool.close();
    return log;
  }

  private static void occupy(ThreadPoolExecutor pool, CountDownLatch gate) throws Exception {
    CountDownLatch running = new CountDownLatch(1);
    pool.submit(() -> {
      running.countDown();
      return gate.await(60, SECONDS);
    });
    running.await();
  }

  private static BlockingQueue<Runnable> queueOfFour() {
    return new LinkedBlockingQueue<>(4);
  }
}
