package dev.bobbin.benchmarks;

/** The points of a latency distribution that a {@link Trial} carries. */
enum Percentile {
  P50(50),
  P99(99),
  P99_9(99.9);

  final double percent;

  Percentile(double percent) {
    this.percent = percent;
  }
}
