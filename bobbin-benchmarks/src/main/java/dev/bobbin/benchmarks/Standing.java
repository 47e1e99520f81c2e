package dev.bobbin.benchmarks;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/** The trials of one workload, and how Bobbin stands in them. */
final class Standing {
  final Workload workload;

  private final Map<Contender, List<Trial>> trials = new EnumMap<>(Contender.class);

  Standing(Workload workload) {
    this.workload = workload;
  }

  void add(Contender contender, Trial trial) {
    trials.computeIfAbsent(contender, _ -> new ArrayList<>()).add(trial);
  }

  boolean has(Contender contender) {
    return trials.containsKey(contender);
  }

  /** Returns the median cost, or NaN for a contender that did not run. */
  double nanos(Contender contender) {
    return median(contender, Trial::nanos);
  }

  double bytesPerTask(Contender contender) {
    return median(contender, Trial::bytesPerTask);
  }

  /** Returns the median of the trials' latencies, or NaN if none was recorded. */
  double nanos(Contender contender, Percentile percentile) {
    return median(contender, trial -> trial.latencies().getOrDefault(percentile, Double.NaN));
  }

  /** Returns the first and third quartiles of the costs. */
  List<Double> middleHalf(Contender contender) {
    double[] sorted = sorted(contender, Trial::nanos);
    int quarter = sorted.length / 4;
    return List.of(sorted[quarter], sorted[sorted.length - 1 - quarter]);
  }

  Optional<Contender> bestPeer() {
    return trials.keySet().stream()
        .filter(workload::ranks)
        .min(Comparator.comparingDouble(this::nanos));
  }

  /** Returns the best peer's cost over Bobbin's. */
  double ratio() {
    return bestPeer().map(this::nanos).orElse(Double.NaN) / nanos(Contender.BOBBIN);
  }

  private double[] sorted(Contender contender, ToDoubleFunction<Trial> figure) {
    return trials.getOrDefault(contender, List.of()).stream()
        .mapToDouble(figure)
        .sorted()
        .toArray();
  }

  private double median(Contender contender, ToDoubleFunction<Trial> figure) {
    double[] sorted = sorted(contender, figure);
    int count = sorted.length;
    return count == 0 ? Double.NaN : (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
  }
}
