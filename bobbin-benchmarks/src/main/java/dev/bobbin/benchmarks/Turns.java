package dev.bobbin.benchmarks;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;

/**
 * Measures an {@link OpenLoop} with all contenders in this JVM, one short round at a time. A tail
 * is mostly the machine's stalls, which come in spells: seconds apart, two pools meet different
 * ones.
 */
final class Turns {
  private static final int TURNS_TO_WARM_UP = 10;

  private Turns() {}

  /** Adds a trial to the standing for each turn of each contender. */
  static void take(Standing standing, List<Contender> contenders, int turns) throws Exception {
    Workload workload = standing.workload;
    Round.Opener opener = (Round.Opener) Objects.requireNonNull(workload.subject());
    Map<Contender, Round> rounds = new EnumMap<>(Contender.class);
    try {
      for (Contender contender : contenders) {
        rounds.put(contender, opener.open(contender, workload.threads(), workload.batch()));
      }
      List<Map.Entry<Contender, Round>> order = new ArrayList<>(rounds.entrySet());
      Random shuffler = new Random(1);
      for (int turn = -Math.min(turns, TURNS_TO_WARM_UP); turn < turns; turn++) {
        Collections.shuffle(order, shuffler);
        for (Map.Entry<Contender, Round> each : order) {
          Trial trial = play(each.getValue());
          if (turn >= 0) {
            standing.add(each.getKey(), trial);
          }
        }
      }
    } finally {
      for (Round round : rounds.values()) {
        round.closer().close();
      }
    }
  }

  private static Trial play(Round round) throws Exception {
    round.body().call();
    Map<Percentile, Double> waits = Latencies.take();
    return new Trial(Objects.requireNonNull(waits.get(Percentile.P99)), Double.NaN, waits);
  }
}
