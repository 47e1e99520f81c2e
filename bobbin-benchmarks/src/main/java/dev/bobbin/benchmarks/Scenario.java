package dev.bobbin.benchmarks;

import java.time.Duration;
import java.util.List;

/** A workload whose results are not a cost per task. It runs in this JVM, for a set time. */
record Scenario(String name, List<Contender> contenders, Script script) {
  /** Runs one contender, and returns the same figures in the same order for each. */
  interface Script {
    List<Figure> play(Contender contender, Duration length) throws InterruptedException;
  }

  /** One result, with the range that Bobbin aims for. An open end is infinite. */
  record Figure(String label, double value, double least, double most) {
    Figure(String label, double value) {
      this(label, value, Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY);
    }

    Figure atLeast(double target) {
      return new Figure(label, value, target, most);
    }

    Figure atMost(double target) {
      return new Figure(label, value, least, target);
    }
  }
}
