package dev.bobbin.benchmarks;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.RecursiveTask;

/**
 * Tasks that wait for tasks. Each step hands one half to the pool and works out the other itself.
 * The series starts 1, 1, so a result is also the number of tasks that it took.
 */
final class Fibonacci {
  private Fibonacci() {}

  /** Returns the greatest depth that takes no more than this many tasks. */
  static int depthWithin(int tasks) {
    int depth = 1;
    while (tasksAt(depth + 1) <= tasks) {
      depth++;
    }
    return depth;
  }

  /** Returns the tasks of the deepest recursion that takes no more than this many. */
  static int tasksWithin(int tasks) {
    return tasksAt(depthWithin(tasks));
  }

  private static int tasksAt(int depth) {
    return depth < 2 ? 1 : tasksAt(depth - 1) + tasksAt(depth - 2);
  }

  /** Runs the whole recursion in the pool, in the way that the pool's users would write it. */
  static int computeOn(ExecutorService pool, int depth)
      throws InterruptedException, ExecutionException {
    return pool instanceof ForkJoinPool forkJoin
        ? forkJoin.submit(new Forking(depth)).get()
        : pool.submit(() -> submitting(pool, depth)).get();
  }

  private static int submitting(ExecutorService pool, int depth)
      throws InterruptedException, ExecutionException {
    if (depth < 2) {
      return 1;
    }
    Future<Integer> half = pool.submit(() -> submitting(pool, depth - 1));
    return submitting(pool, depth - 2) + half.get();
  }

  @SuppressWarnings("serial") // Never serialized.
  private static final class Forking extends RecursiveTask<Integer> {
    private final int depth;

    Forking(int depth) {
      this.depth = depth;
    }

    @Override
    protected Integer compute() {
      return forking(depth);
    }

    private static int forking(int depth) {
      if (depth < 2) {
        return 1;
      }
      Forking half = new Forking(depth - 1);
      half.fork();
      return forking(depth - 2) + half.join();
    }
  }
}
