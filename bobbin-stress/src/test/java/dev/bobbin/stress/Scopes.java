package dev.bobbin.stress;

import dev.bobbin.internal.futures.FutureScope;
import dev.bobbin.internal.futures.NestedRuns;
import dev.bobbin.internal.futures.TaskEnvironment;
import dev.bobbin.internal.support.Counts;
import dev.bobbin.internal.support.Reporter;

/** For the checks that make futures without a pool. */
public final class Scopes {
  private Scopes() {}

  /** Returns a scope with no context, no failure handler and no workers. */
  public static FutureScope plain(Reporter reporter) {
    return new FutureScope(
        reporter,
        new Counts(() -> 0),
        TaskEnvironment.ofAgents(false),
        future -> false,
        new NestedRuns());
  }
}
