package dev.bobbin.internal.lifecycle;

import dev.bobbin.internal.futures.Callbacks;
import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.threads.PoolThreadFactory;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs the callbacks of the tasks that one {@code stop} cancels, in order and on another thread, so
 * that slow ones cannot keep it past its deadline. That thread is not a daemon, so the JVM waits
 * for them.
 */
final class LateCallbacks {
  private final Callbacks runner;
  private @Nullable Thread last;

  LateCallbacks(Callbacks runner) {
    this.runner = runner;
  }

  /** Starts a thread that waits for earlier batches, then runs {@code first} and the callbacks. */
  void start(List<Runnable> callbacks, Runnable first) {
    if (callbacks.isEmpty()) {
      return;
    }
    Thread earlier = last;
    Runnable all =
        () -> {
          join(earlier, Deadline.after(Deadline.FOREVER));
          first.run();
          callbacks.forEach(runner::call);
        };
    try {
      Thread thread = new PoolThreadFactory("bobbin-stop-callbacks", false).newThread(all);
      thread.start();
      last = thread;
    } catch (OutOfMemoryError noThread) {
      all.run();
    }
  }

  /** Waits for the callbacks started so far. An interrupt ends the wait and stays set. */
  void await(Deadline deadline) {
    join(last, deadline);
  }

  private static void join(@Nullable Thread thread, Deadline deadline) {
    try {
      if (thread != null) {
        TimeUnit.NANOSECONDS.timedJoin(thread, deadline.nanosLeft());
      }
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
    }
  }
}
