package dev.bobbin.stress.soak;

import static dev.bobbin.stress.soak.Fate.DROPPED;
import static dev.bobbin.stress.soak.Fate.RAN_IN_CALLER;
import static dev.bobbin.stress.soak.Fate.REFUSED;

import dev.bobbin.Overflow;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadPoolExecutor;

/** An overflow policy, and the fates that it may give a task. */
record Policy(RejectedExecutionHandler handler, Set<Fate> whenFull, Fate afterShutdown) {
  static final Policy BLOCK = new Policy(Overflow.block(), Set.of(), REFUSED);
  static final Policy GROW = new Policy(Overflow.grow(12, 256), Set.of(REFUSED), REFUSED);

  static final List<Policy> ALL =
      List.of(
          BLOCK,
          GROW,
          new Policy(Overflow.block(Duration.ofNanos(50_000)), Set.of(REFUSED), REFUSED),
          new Policy(Overflow.abort(), Set.of(REFUSED), REFUSED),
          new Policy(Overflow.discard(), Set.of(DROPPED), REFUSED),
          new Policy(Overflow.discardOldest(), Set.of(DROPPED, REFUSED), REFUSED),
          new Policy(Overflow.callerRuns(), Set.of(RAN_IN_CALLER), REFUSED),
          new Policy(new ThreadPoolExecutor.AbortPolicy(), Set.of(REFUSED), REFUSED),
          new Policy(new ThreadPoolExecutor.DiscardPolicy(), Set.of(DROPPED), DROPPED),
          new Policy(new ThreadPoolExecutor.DiscardOldestPolicy(), Set.of(DROPPED), DROPPED),
          new Policy(new ThreadPoolExecutor.CallerRunsPolicy(), Set.of(RAN_IN_CALLER), DROPPED));

  static Policy of(ThreadPoolExecutor pool) {
    RejectedExecutionHandler handler = pool.getRejectedExecutionHandler();
    return ALL.stream().filter(policy -> policy.handler.equals(handler)).findAny().orElseThrow();
  }
}
