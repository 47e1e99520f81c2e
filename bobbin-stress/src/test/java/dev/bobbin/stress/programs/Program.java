package dev.bobbin.stress.programs;

import dev.bobbin.ManualTime;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;

/** Two pools that should behave alike, and the steps to take on each. */
record Program(Pair pair, List<Step> steps) {
  interface Maker {
    ThreadPoolExecutor make(ThreadFactory threads, ManualTime time);
  }

  /**
   * The makers of the two.
   *
   * @param holdsTasksBack whether Bobbin's has groups or a rate limit
   */
  record Pair(String text, Maker jdk, Maker bobbin, boolean holdsTasksBack) {
    Pair(String text, Maker jdk, Maker bobbin) {
      this(text, jdk, bobbin, false);
    }
  }

  @Override
  public String toString() {
    return pair.text() + ": " + steps;
  }
}
