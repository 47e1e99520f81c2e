package dev.bobbin.stress.models;

import static org.jetbrains.lincheck.datastructures.ManagedStrategyGuaranteeKt.forClasses;

import dev.bobbin.internal.futures.UnreadFailures;
import dev.bobbin.internal.support.StackGuard;
import dev.bobbin.internal.support.StripedCounter;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import org.jetbrains.kotlinx.lincheck.runner.LambdaRunner;
import org.jetbrains.kotlinx.lincheck.runner.LambdaRunnerKt;
import org.jetbrains.kotlinx.lincheck.strategy.LincheckFailure;
import org.jetbrains.kotlinx.lincheck.strategy.StrategyKt;
import org.jetbrains.kotlinx.lincheck.strategy.managed.ManagedStrategySettings;
import org.jetbrains.lincheck.LincheckAssertionError;
import org.jetbrains.lincheck.NoExceptionVerifier;
import org.jetbrains.lincheck.datastructures.ManagedStrategyGuarantee;
import org.junit.jupiter.api.Assertions;

/** Runs a model under each schedule. Lincheck does not look inside this class. */
final class Explorer {
  private static final long RUN_TIMEOUT_MILLIS = 120_000;

  /** More than any loop that ends by itself takes, such as one over a hash table. */
  private static final int TURNS_THAT_MEAN_SPINNING = 20;

  private static final int TURNS_THAT_MEAN_LIVELOCK = 200;
  private static final int DEEPEST_RECURSION = 20;

  private static final List<ManagedStrategyGuarantee> SHORTCUTS =
      List.of(
          forClasses(Explorer.class.getName()).allMethods().ignore(),
          forClasses(Assertions.class.getName()).allMethods().ignore(),
          // A deep recursion that touches no memory.
          forClasses(StackGuard.class.getName()).allMethods().ignore(),
          // Shared by the whole JVM, and served by a thread that is no part of a model.
          forClasses(UnreadFailures.class.getName()).allMethods().ignore(),
          // A cache, which is empty only in the first run.
          forClasses(ClassValue.class.getName()).allMethods().ignore(),
          // No model completes enough tasks to use a cell, so only one of its reads can vary.
          forClasses(StripedCounter.class.getName()).methods("<init>", "sum").treatAsAtomic(),
          // Finds the next entry of a table by looking at each empty bin.
          forClasses(name -> name.startsWith(ConcurrentHashMap.class.getName()))
              .methods("advance")
              .treatAsAtomic(),
          // Long loops, under a stripe's lock.
          forClasses("dev.bobbin.internal.timers.Wheel")
              .methods("copyTo", "earliestBucket")
              .treatAsAtomic());

  private static Conductor conductor;
  private static Throwable firstFailure;

  private Explorer() {}

  static void explore(Schedules schedules, Runnable model) {
    ManagedStrategySettings settings =
        new ManagedStrategySettings(
            RUN_TIMEOUT_MILLIS,
            TURNS_THAT_MEAN_SPINNING,
            TURNS_THAT_MEAN_LIVELOCK,
            DEEPEST_RECURSION,
            /* checkObstructionFreedom= */ false,
            /* analyzeStdLib= */ true,
            /* awaitLoopsAnalysisEnabled= */ false,
            SHORTCUTS);
    LambdaRunner<?> runner = LambdaRunnerKt.LambdaRunner(RUN_TIMEOUT_MILLIS, model);
    try (Conductor strategy = new Conductor(runner, settings, schedules)) {
      conductor = strategy;
      runner.initializeStrategy(strategy);
      LincheckFailure failure =
          StrategyKt.runIteration(strategy, Integer.MAX_VALUE, new NoExceptionVerifier());
      if (failure != null) {
        // If threads are left parked, Lincheck reports only that.
        AssertionError schedule = new LincheckAssertionError(failure);
        throw new AssertionError(firstFailure + "\n" + schedule.getMessage(), firstFailure);
      }
    }
  }

  static void forgetFailure() {
    firstFailure = null;
  }

  static void fail(Throwable failure) {
    if (firstFailure == null) {
      firstFailure = failure;
    }
  }

  static void throwFirstFailure() {
    if (firstFailure != null) {
      throw new AssertionError(firstFailure);
    }
  }

  static void runOthers(boolean race) {
    conductor.runOthers(race);
  }

  static boolean othersHaveEnded() {
    return conductor.othersHaveEnded();
  }

  static Thread[] nappers() {
    return conductor.clock().nappers();
  }

  static Thread[] advanceClock(long nanos) {
    return conductor.clock().advance(nanos);
  }
}
