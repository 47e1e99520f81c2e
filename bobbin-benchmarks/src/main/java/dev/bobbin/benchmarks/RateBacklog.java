package dev.bobbin.benchmarks;

import dev.bobbin.ThreadPool;
import dev.bobbin.benchmarks.Scenario.Figure;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/** A backlog behind a rate limit. Each task reads the clock, and does nothing else. */
record RateBacklog(int threads, int limit, Duration window) implements Scenario.Script {
  @Override
  public List<Figure> play(Contender contender, Duration length) {
    int windows = (int) Math.max(1, length.dividedBy(window));
    // The one task more marks the end of the last window.
    long[] starts = new long[windows * limit + 1];
    try (ThreadPool pool =
        Contender.bobbin(threads).queueCapacity(starts.length).rateLimit(limit, window).build()) {
      pool.pause();
      for (int i = 0; i < starts.length; i++) {
        int task = i;
        pool.execute(() -> starts[task] = System.nanoTime());
      }
      pool.resume();
    }
    return figures(starts);
  }

  List<Figure> figures(long[] starts) {
    Arrays.sort(starts);
    double windows = (double) (starts[starts.length - 1] - starts[0]) / window.toNanos();
    double percent = 100.0 * (starts.length - 1) / windows / limit;
    return List.of(
        new Figure("Share of the rate reached, %", percent).atLeast(95),
        new Figure("Most starts in any window", mostInAWindow(starts)).atMost(limit));
  }

  private int mostInAWindow(long[] sorted) {
    int most = 0;
    int first = 0;
    for (int last = 0; last < sorted.length; last++) {
      while (sorted[last] - sorted[first] >= window.toNanos()) {
        first++;
      }
      most = Math.max(most, last - first + 1);
    }
    return most;
  }
}
