package dev.bobbin.spring;

import dev.bobbin.StopReport;
import dev.bobbin.ThreadPool;
import java.time.Duration;
import java.util.function.IntConsumer;
import java.util.function.IntSupplier;
import org.apache.commons.logging.LogFactory;

/**
 * A web server's pool.
 *
 * @param busyThreads as the server would count them
 * @param checkMaxThreads throws if the server could not work with that maximum
 */
record ServerPool(ThreadPool pool, IntSupplier busyThreads, IntConsumer checkMaxThreads) {
  /** Interrupts the requests that outlast the grace, and warns of them. */
  static void stop(ThreadPool pool, Duration grace) {
    try {
      StopReport report = pool.stop(grace);
      if (!report.endedInTime()) {
        LogFactory.getLog(ServerPool.class).warn(report);
      }
    } catch (IllegalStateException closedByARequest) {
      pool.shutdownNow();
    }
  }
}
