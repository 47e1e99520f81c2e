package dev.bobbin.micrometer;

import static java.util.stream.Collectors.toMap;

import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.Map;
import java.util.TreeMap;

/** Reads the text that Prometheus would be served. */
final class Scrape {
  private Scrape() {}

  /** Returns the samples whose only label is this name, by series. */
  static Map<String, Double> of(PrometheusMeterRegistry registry, String name) {
    String labels = "{name=\"" + name + "\"} ";
    return registry
        .scrape()
        .lines()
        .filter(line -> line.contains(labels))
        .collect(
            toMap(
                line -> line.substring(0, line.indexOf('{')),
                line -> Double.valueOf(line.substring(line.lastIndexOf(' ') + 1)),
                (first, second) -> {
                  throw new AssertionError("A series is there twice:\n" + registry.scrape());
                },
                TreeMap::new));
  }
}
