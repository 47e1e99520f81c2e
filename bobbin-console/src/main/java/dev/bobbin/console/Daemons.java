package dev.bobbin.console;

import dev.bobbin.ThreadPool;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;

/** The console's own threads, which hold up neither the JVM's exit nor the console's close. */
final class Daemons {
  private static final Duration GRACE = Duration.ofSeconds(2);

  private Daemons() {}

  static ThreadFactory named(String name) {
    return work -> {
      Thread thread = new Thread(null, work, name, 0, /* inheritThreadLocals= */ false);
      thread.setDaemon(true);
      return thread;
    };
  }

  /**
   * Runs an action that may start workers, and waits for it. Under a factory such as {@code
   * Thread::new} they would be daemons like their starter, and the JVM could exit in their tasks.
   */
  static void runOnNonDaemon(Runnable action) {
    Executor nonDaemon =
        work -> {
          Thread thread = named("bobbin-console-control").newThread(work);
          thread.setDaemon(false);
          thread.start();
        };
    try {
      CompletableFuture.runAsync(action, nonDaemon).join();
    } catch (CompletionException thrown) {
      throw thrown.getCause() instanceof RuntimeException cause ? cause : thrown;
    }
  }

  static void stop(ThreadPool pool) {
    pool.stopAfterRunning(GRACE);
  }
}
