package dev.bobbin.spring;

import static java.util.Objects.requireNonNullElse;

import dev.bobbin.ThreadPool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Waits for pools on a thread of its own, as Spring stops all beans of a phase side by side. */
final class StopWait {
  /** A paused pool does not signal when its last task ends. */
  private static final long POLL_MILLIS = 5;

  private final long startNanos = System.nanoTime();
  private final Thread thread;
  private volatile @Nullable Duration took;

  private interface Wait {
    void await(StopWait clock) throws InterruptedException;
  }

  private StopWait(String name, Wait wait, Runnable callback) {
    thread = new Thread(() -> run(wait, callback), name + "-stop");
    thread.setDaemon(true);
  }

  /** Calls back when all the pools are idle at once, so that none can give another a follow-up. */
  static StopWait untilAllIdle(String name, List<PoolBean> beans, Runnable callback) {
    StopWait wait = new StopWait(name, clock -> clock.awaitAllIdle(beans), callback);
    wait.thread.start();
    return wait;
  }

  /** Calls back when the pool's running tasks have ended, or its pause has. */
  static void untilPaused(String name, ThreadPool pool, Runnable callback) {
    Wait wait =
        clock -> {
          while (pool.isPaused() && pool.getActiveCount() > 0) {
            Thread.sleep(POLL_MILLIS);
          }
        };
    new StopWait(name, wait, callback).thread.start();
  }

  /** Gives up, if it is still waiting, and returns for how long it waited. */
  Duration end() {
    thread.interrupt();
    return requireNonNullElse(took, elapsed());
  }

  private void run(Wait wait, Runnable callback) {
    try {
      wait.await(this);
    } catch (InterruptedException givenUp) {
      Thread.currentThread().interrupt();
    } finally {
      took = elapsed();
      callback.run();
    }
  }

  private void awaitAllIdle(List<PoolBean> beans) throws InterruptedException {
    List<PoolBean> awaited = new ArrayList<>(beans);
    long acceptedBefore;
    do {
      acceptedBefore = accepted(awaited);
      for (PoolBean bean : List.copyOf(awaited)) {
        Duration left = bean.patience().minus(elapsed());
        if (left.isNegative() || !bean.pool().awaitIdle(left)) {
          awaited.remove(bean);
        }
      }
      // Each was idle at some time in this round. If none took a task in it, all still are.
    } while (accepted(awaited) != acceptedBefore);
  }

  private static long accepted(List<PoolBean> beans) {
    return beans.stream().mapToLong(bean -> bean.pool().stats().accepted()).sum();
  }

  private Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - startNanos);
  }
}
