package dev.bobbin.benchmarks;

import static dev.bobbin.benchmarks.Contender.BOBBIN;
import static dev.bobbin.benchmarks.Contender.JDK;
import static dev.bobbin.benchmarks.Round.ONE;
import static java.util.concurrent.TimeUnit.HOURS;

import dev.bobbin.ThreadPool;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The rounds in which the whole batch waits in the pool at once. */
final class BacklogRounds {
  private BacklogRounds() {}

  /** Cancels each queued task, and waits until the pool has got past them all. */
  static Round cancel(Contender contender, int threads, int batch) throws Exception {
    ExecutorService pool = contender.service(threads);
    int[] order = shuffled(batch);
    return new Round(
        () -> {
          Hold hold = Hold.threadsOf(pool, threads);
          List<Future<Integer>> futures = Round.submitAll(batch, i -> pool.submit(ONE));
          long cancelled = Arrays.stream(order).filter(i -> futures.get(i).cancel(false)).count();
          hold.release();
          return pool.submit(ONE).get() * (int) cancelled;
        },
        pool::shutdownNow);
  }

  static Round remove(Contender contender, int threads, int batch) throws Exception {
    ThreadPoolExecutor pool = (ThreadPoolExecutor) contender.service(threads);
    List<Runnable> tasks = new ArrayList<>();
    for (int i = 0; i < batch; i++) {
      tasks.add(new CountDownLatch(1)::countDown);
    }
    int[] order = shuffled(batch);
    Hold.threadsOf(pool, threads);
    return new Round(
        () -> {
          tasks.forEach(pool::execute);
          return (int) Arrays.stream(order).filter(i -> pool.remove(tasks.get(i))).count();
        },
        pool::shutdownNow);
  }

  static Round fillAndDrain(Contender contender, int threads, int batch) throws Exception {
    ExecutorService pool =
        contender == BOBBIN
            ? roomy(threads, batch)
            : contender == JDK ? Executors.newFixedThreadPool(threads) : contender.service(threads);
    return new Round(
        () -> {
          Hold hold = Hold.threadsOf(pool, threads);
          CountDownLatch left = new CountDownLatch(batch);
          Round.executeAll(batch, pool, left::countDown);
          hold.release();
          left.await();
          return batch;
        },
        pool::shutdownNow);
  }

  static Round consecutiveKeys(Contender contender, int threads, int batch) throws Exception {
    return keys(contender, threads, IntStream.range(0, batch));
  }

  static Round randomKeys(Contender contender, int threads, int batch) throws Exception {
    return keys(contender, threads, new Random(batch).ints().distinct().limit(batch));
  }

  /** Queues one task for each key, then lets them run. */
  private static Round keys(Contender contender, int threads, IntStream ids) throws Exception {
    Object[] keys = ids.boxed().toArray();
    int batch = keys.length;
    Contender.Open open =
        contender == BOBBIN ? Contender.Open.of(roomy(threads, batch)) : contender.open(threads);
    IntFunction<Future<Integer>> submit = TaskRounds.keyed(open, keys);
    return new Round(
        () -> {
          Hold hold = Hold.threadsOf(open.executor(), threads);
          List<Future<Integer>> futures = Round.submitAll(batch, submit);
          hold.release();
          return Round.sum(futures);
        },
        open.closer());
  }

  /** Schedules them all, one to two hours ahead, then cancels them all. */
  static Round timers(Contender contender, int threads, int batch) throws Exception {
    TimerService timers = TimerService.open(contender, threads);
    long hour = HOURS.toNanos(1);
    return new Round(
        () -> {
          Object[] handles = new Object[batch];
          ThreadLocalRandom random = ThreadLocalRandom.current();
          Arrays.setAll(handles, i -> timers.schedule(() -> {}, random.nextLong(hour, 2 * hour)));
          Arrays.stream(handles).forEach(timers::cancel);
          return batch;
        },
        timers::close);
  }

  private static ThreadPool roomy(int threads, int batch) {
    return Contender.bobbin(threads).queueCapacity(batch).build();
  }

  private static int[] shuffled(int count) {
    List<Integer> order = new ArrayList<>(IntStream.range(0, count).boxed().toList());
    Collections.shuffle(order, new Random(1));
    return order.stream().mapToInt(Integer::intValue).toArray();
  }
}
