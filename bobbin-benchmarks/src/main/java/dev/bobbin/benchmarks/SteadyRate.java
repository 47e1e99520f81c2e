package dev.bobbin.benchmarks;

import static dev.bobbin.benchmarks.Contender.FORK_JOIN;
import static dev.bobbin.benchmarks.Contender.JBOSS;
import static dev.bobbin.benchmarks.Contender.JDK_ARRAY;
import static dev.bobbin.benchmarks.Contender.JDK_LINKED;
import static dev.bobbin.benchmarks.Contender.JDK_TRANSFER;

import java.util.Locale;
import java.util.Set;

/** The arrivals of one row of {@link SteadyBenchmarks}. */
record SteadyRate(Arrivals.Pattern pattern, int perSecond) implements Workload.Subject {
  @Override
  public String name() {
    return "steady-" + pattern.name().toLowerCase(Locale.ROOT) + "-" + perSecond / 1_000 + "k";
  }

  @Override
  public Set<Contender> peers() {
    return Set.of(JDK_LINKED, JDK_ARRAY, JDK_TRANSFER, FORK_JOIN, JBOSS);
  }

  @Override
  public double warmUpSeconds() {
    return Workload.USUAL_WARM_UP_SECONDS;
  }

  double meanGapNanos() {
    return 1e9 / perSecond;
  }
}
