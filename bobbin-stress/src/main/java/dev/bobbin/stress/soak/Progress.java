package dev.bobbin.stress.soak;

import java.io.PrintWriter;
import java.lang.management.ManagementFactory;
import java.time.Duration;

/** Says every few seconds how far a scenario has come, and fails it if live memory has grown. */
final class Progress {
  private static final Duration INTERVAL = Duration.ofSeconds(5);

  /** Room for classes that load late, and for tables that grow once to the most threads. */
  private static final long ALLOWED_GROWTH_BYTES = 3_000_000;

  /** The serial collector leaves some garbage in place in three full collections out of four. */
  private static final int COLLECTIONS = 4;

  private final Watchdog watchdog;
  private final PrintWriter out;
  private final long liveAtStart = liveBytes();
  private final long start = System.nanoTime();
  private Duration nextReport = INTERVAL;

  Progress(Watchdog watchdog, PrintWriter out) {
    this.watchdog = watchdog;
    this.out = out;
  }

  Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - start);
  }

  boolean isDue() {
    return elapsed().compareTo(nextReport) >= 0;
  }

  /** Call this while few tasks are in flight, as they count as live. */
  void report(long tasks, String detail) {
    long live = liveBytes();
    Duration elapsed = elapsed();
    nextReport = elapsed.plus(INTERVAL);
    out.printf(
        "%,6d s %,15d tasks %,12.0f a second  %s  heap after GC %.1f MB%n",
        elapsed.toSeconds(), tasks, tasks * 1e9 / elapsed.toNanos(), detail, live / 1e6);
    if (live - liveAtStart > ALLOWED_GROWTH_BYTES) {
      watchdog.fail("Live memory grew from %,d to %,d bytes".formatted(liveAtStart, live));
    }
    watchdog.noteProgress();
  }

  private static long liveBytes() {
    long least = Long.MAX_VALUE;
    for (int i = 0; i < COLLECTIONS; i++) {
      System.gc();
      least = Math.min(least, ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed());
    }
    return least;
  }
}
