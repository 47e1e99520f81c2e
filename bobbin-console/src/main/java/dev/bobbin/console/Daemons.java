package dev.bobbin.console;

import dev.bobbin.ThreadPool;
import java.time.Duration;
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

  static void stop(ThreadPool pool) {
    pool.stopAfterRunning(GRACE);
  }
}
