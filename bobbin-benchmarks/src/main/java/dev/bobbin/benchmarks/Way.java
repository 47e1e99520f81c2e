package dev.bobbin.benchmarks;

import java.util.Set;

/** One way into a pool, with the peers that offer it. {@link Ways} lists them. */
record Way(String name, Set<Contender> peers, Round.Opener opener, double warmUpSeconds)
    implements Round.Subject {
  Way(String name, Set<Contender> peers, Round.Opener opener) {
    this(name, peers, opener, Workload.USUAL_WARM_UP_SECONDS);
  }

  @Override
  public Round open(Contender contender, int threads, int batch) throws Exception {
    return opener.open(contender, threads, batch);
  }
}
