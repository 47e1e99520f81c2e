package dev.bobbin.stress.soak;

import dev.bobbin.Growth;
import dev.bobbin.ThreadPool;

/** A pool under test, and the books that its own counts must agree with. */
final class Subject {
  final Recipe recipe;
  final ThreadPool pool;
  final Watchdog watchdog;
  final Books books = new Books();

  private volatile boolean startingNoMore;
  private volatile boolean stopping;
  private volatile boolean cuttingShort;
  private volatile boolean rateWasChanged;

  Subject(Recipe recipe, ThreadPool pool, Watchdog watchdog) {
    this.recipe = recipe;
    this.pool = pool;
    this.watchdog = watchdog;
    pool.setThreadFactory(watchdog.threads.factoryFor(pool.name()));
  }

  /** Whether the pool may have been told to start nothing more, not even a retry. */
  boolean isStartingNoMore() {
    return startingNoMore || stopping;
  }

  void noteStartingNoMore() {
    startingNoMore = true;
  }

  /** Whether {@code shutdownNow} may have interrupted the workers. */
  boolean isStopping() {
    return stopping;
  }

  void noteStopping() {
    stopping = true;
  }

  /** Whether {@code stop} may have run out of time, and so cancelled tasks that were running. */
  boolean isCuttingShort() {
    return cuttingShort;
  }

  void noteCuttingShort() {
    noteStopping();
    cuttingShort = true;
  }

  void noteRateChange() {
    rateWasChanged = true;
  }

  /** Each worker that looked while the rate limit was off may yet start a task without a permit. */
  int startsWithNoPermit() {
    return rateWasChanged ? pool.getLargestPoolSize() : 0;
  }

  /** Returns how many tasks the pool must be able to run at once. */
  int promisedThreads() {
    return recipe.growth() == Growth.THREADS_FIRST
        ? pool.getMaximumPoolSize()
        : Math.max(1, pool.getCorePoolSize());
  }

  /** Call this when every task has been audited. */
  void auditAtRest() {
    long least = books.leastCompleted();
    long most = books.mostCompleted();
    watchdog.await(
        () ->
            pool.getQueue().isEmpty()
                && pool.getActiveCount() == 0
                && pool.getCompletedTaskCount() >= least,
        () -> "the pool to be idle, with at least " + least + " tasks completed");
    long completed = pool.getCompletedTaskCount();
    if (completed > most) {
      watchdog.fail("getCompletedTaskCount is %s, but at most %s ran".formatted(completed, most));
    }
  }

  void auditTerminated() {
    auditAtRest();
    watchdog.checkEqual("getTaskCount", pool.getTaskCount(), pool.getCompletedTaskCount());
    watchdog.checkEqual("getPoolSize", pool.getPoolSize(), 0);
    watchdog.await(
        () -> watchdog.threads.aliveOf(pool.name()).isEmpty(),
        () -> "the end of the threads " + watchdog.threads.aliveOf(pool.name()));
  }

  @Override
  public String toString() {
    Object handler = pool.getRejectedExecutionHandler();
    return "%s%nNow threads %s to %s, capacity %s, %s. Made from %s"
        .formatted(
            pool,
            pool.getCorePoolSize(),
            pool.getMaximumPoolSize(),
            pool.getQueueCapacity(),
            handler,
            recipe);
  }
}
