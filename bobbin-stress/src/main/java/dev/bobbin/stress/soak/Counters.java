package dev.bobbin.stress.soak;

import dev.bobbin.Overflow;
import dev.bobbin.ThreadPool;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;

/** Takes one pool past the counts at which an {@code int} overflows, and checks it there. */
final class Counters implements Watchdog.Scenario {
  static final long INT_RANGE = 1L << 32;

  private static final int CAPACITY = 10_000;
  private static final int TASKS_PER_STRETCH = 1 << 20;

  /** A prime, so that a slip by any power of two breaks the order. */
  private static final int DISTINCT_TASKS = 1_009;

  private final Watchdog watchdog;
  private final PrintWriter out;
  private final long tasks;
  private final ThreadPool pool;
  private long accepted;

  Counters(Watchdog watchdog, PrintWriter out, long tasks) {
    this.watchdog = watchdog;
    this.out = out;
    this.tasks = tasks;
    this.pool =
        ThreadPool.builder("counters")
            .threads(1)
            .queueCapacity(CAPACITY)
            .threadFactory(watchdog.threads.factoryFor("counters"))
            .build();
  }

  @Override
  public void play() {
    watchdog.watch("Counting to " + tasks, pool::toString);
    Progress progress = new Progress(watchdog, out);
    // By default these are 2^31 and 2^32. A full queue lies across each, and then one beyond.
    for (long boundary : new long[] {tasks / 2, tasks}) {
      floodUpTo(boundary - CAPACITY / 2, progress);
      fillAndDrain();
      fillAndDrain();
    }
    progress.report(accepted, "checked");
    watchdog.expect(() -> "the pool to close");
    pool.close();
    checkCounts(0);
    out.printf("Passed: counts, bound, order and removal are exact after %,d tasks.%n", accepted);
  }

  private void floodUpTo(long count, Progress progress) {
    pool.setRejectedExecutionHandler(Overflow.block());
    Runnable[] relay = relay();
    int next = 0;
    while (accepted < count) {
      watchdog.expect(() -> "room in the queue");
      long stretch = Math.min(TASKS_PER_STRETCH, count - accepted);
      for (long i = 0; i < stretch; i++) {
        pool.execute(relay[next]);
        next = (next + 1) % DISTINCT_TASKS;
      }
      accepted += stretch;
      watchdog.noteProgress();
      if (progress.isDue()) {
        progress.report(accepted, "flooding");
      }
    }
    awaitIdle();
  }

  /** Returns tasks that must run in turn, round and round. */
  private Runnable[] relay() {
    // In the middle of an array, on a cache line that the submitter never reads.
    int[] padded = new int[64];
    int turn = padded.length / 2;
    return IntStream.range(0, DISTINCT_TASKS)
        .<Runnable>mapToObj(number ->
            () -> {
              if (padded[turn] != number) {
                watchdog.fail("Task %s ran in the turn of %s".formatted(number, padded[turn]));
              }
              padded[turn] = (number + 1) % DISTINCT_TASKS;
            })
        .toArray(Runnable[]::new);
  }

  private void fillAndDrain() {
    pool.setRejectedExecutionHandler(Overflow.abort());
    Semaphore gate = new Semaphore(0);
    pool.execute(gate::acquireUninterruptibly);
    List<Runnable> ran = Collections.synchronizedList(new ArrayList<>());
    List<Runnable> queued = new ArrayList<>();
    fill(queued, ran);
    checkCounts(CAPACITY);

    Runnable unwanted = queued.remove(queued.size() * 3 / 4);
    watchdog.checkEqual("remove", pool.remove(unwanted), true);
    watchdog.checkEqual("a second remove", pool.remove(unwanted), false);
    checkCounts(CAPACITY - 1);
    fill(queued, ran);
    watchdog.checkEqual(
        "whether the queue is in order", List.copyOf(pool.getQueue()).equals(queued), true);

    gate.release();
    accepted += 1 + CAPACITY;
    awaitIdle();
    watchdog.checkEqual("whether they ran in order", ran.equals(queued), true);
  }

  /** Submits until the first refusal, which must come exactly at the bound. */
  private void fill(List<Runnable> queued, List<Runnable> ran) {
    try {
      while (queued.size() <= CAPACITY) {
        Runnable task = new Signer(ran);
        pool.execute(task);
        queued.add(task);
      }
      watchdog.fail("The pool accepted more than its capacity of " + CAPACITY);
    } catch (RejectedExecutionException full) {
      watchdog.checkEqual("the number queued at the first refusal", queued.size(), CAPACITY);
    }
    watchdog.noteProgress();
  }

  private void awaitIdle() {
    watchdog.await(
        () -> pool.getCompletedTaskCount() >= accepted,
        () -> "getCompletedTaskCount to reach " + accepted);
    checkCounts(0);
  }

  private void checkCounts(int waiting) {
    int active = waiting > 0 ? 1 : 0;
    watchdog.checkEqual("getCompletedTaskCount", pool.getCompletedTaskCount(), accepted);
    watchdog.checkEqual("getTaskCount", pool.getTaskCount(), accepted + active + waiting);
    watchdog.checkEqual("getActiveCount", pool.getActiveCount(), active);
    watchdog.checkEqual("the queue's size", pool.getQueue().size(), waiting);
    watchdog.noteProgress();
  }

  /** Adds itself to a list when it runs. */
  private static final class Signer implements Runnable {
    private final List<Runnable> ran;

    Signer(List<Runnable> ran) {
      this.ran = ran;
    }

    @Override
    public void run() {
      ran.add(this);
    }
  }
}
