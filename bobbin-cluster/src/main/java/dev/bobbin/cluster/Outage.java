package dev.bobbin.cluster;

import static java.lang.System.Logger.Level.WARNING;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Logs a background thread's trouble once, and its end, and paces the thread meanwhile. */
final class Outage {
  private static final Duration PAUSE = Duration.ofMillis(100);

  private final String recovery;
  private boolean ongoing;

  Outage(String recovery) {
    this.recovery = recovery;
  }

  void endure(RuntimeException failure) {
    if (!ongoing) {
      ongoing = true;
      Throwable unexpected = failure instanceof ServerException ? null : failure;
      QueueSettings.LOG.log(WARNING, failure.getMessage() + " It keeps trying.", unexpected);
    }
    LockSupport.parkNanos(PAUSE.toNanos());
  }

  void end() {
    if (ongoing) {
      ongoing = false;
      QueueSettings.LOG.log(System.Logger.Level.INFO, recovery);
    }
  }
}
