package dev.bobbin.benchmarks;

import java.util.Set;

/** One way into a pool, with the peers that offer it. {@link Ways} lists them. */
record Way(String name, Set<Contender> peers, Round.Opener opener) implements Round.Subject {
  @Override
  public Round open(Contender contender, int threads, int batch) throws Exception {
    return opener.open(contender, threads, batch);
  }
}
