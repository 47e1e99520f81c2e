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

  record Pair(String text, Maker jdk, Maker bobbin) {}

  @Override
  public String toString() {
    return pair.text() + ": " + steps;
  }
}
