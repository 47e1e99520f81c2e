package dev.bobbin.cluster;

import java.time.Duration;

/** What the builder was told about a queue. */
record QueueSettings(
    String name, int capacity, int maxTaskBytes, Duration keepResults, Duration timeout) {
  static final System.Logger LOG = System.getLogger("dev.bobbin.cluster");

  /** Makes a sentence about this queue. */
  String say(String predicate) {
    return "Queue " + Format.quote(name) + " " + predicate;
  }
}
