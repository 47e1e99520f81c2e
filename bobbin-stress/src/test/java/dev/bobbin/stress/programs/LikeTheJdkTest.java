package dev.bobbin.stress.programs;

import static java.util.concurrent.TimeUnit.DAYS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.ThreadPool;
import dev.bobbin.stress.programs.Program.Pair;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.logging.Level;
import java.util.logging.Logger;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tag;
import net.jqwik.api.Tuple;
import net.jqwik.api.lifecycle.AddLifecycleHook;
import net.jqwik.api.lifecycle.PerProperty;
import net.jqwik.api.lifecycle.PropertyExecutionResult;

/**
 * Random programs give the same results on Bobbin as on the JDK, but for the {@link Allowances}.
 */
@Tag("programs")
@PropertyDefaults(shrinking = ShrinkingMode.FULL, edgeCases = EdgeCasesMode.NONE)
class LikeTheJdkTest {
  /** Held, as the level would go with the logger. Tasks fail on purpose, and some go unread. */
  private static final Logger LOG = Logger.getLogger("dev.bobbin");

  static {
    LOG.setLevel(Level.OFF);
  }

  private final Comparison comparison = new Comparison();

  @Property(tries = 300)
  @AddLifecycleHook(Seeded.class)
  void poolOnAUsersQueue(@ForAll("onAUsersQueue") Program program) throws InterruptedException {
    comparison.check(program);
  }

  @Property(tries = 300)
  @AddLifecycleHook(Seeded.class)
  void queueFirstPoolFromTheBuilder(@ForAll("fromTheBuilder") Program program)
      throws InterruptedException {
    comparison.check(program);
  }

  @Property(tries = 100)
  @AddLifecycleHook(Seeded.class)
  void poolThatSteals(@ForAll("stealing") Program program) throws InterruptedException {
    comparison.check(program);
  }

  @Property(tries = 200)
  @AddLifecycleHook(Seeded.class)
  void poolWhoseLimitsAreNeverReached(@ForAll("withLimits") Program program)
      throws InterruptedException {
    comparison.check(program);
  }

  @Property(tries = 200)
  @AddLifecycleHook(Seeded.class)
  void schedulerFromAConstructor(@ForAll("onTheRealClock") Program program)
      throws InterruptedException {
    comparison.check(program);
  }

  @Property(tries = 300)
  @AddLifecycleHook(Seeded.class)
  void schedulerWhoseTimersComeDue(@ForAll("onAManualClock") Program program)
      throws InterruptedException {
    comparison.check(program);
  }

  @Property(seed = "1")
  @PerProperty(ExpectsTheShortestProgram.class)
  void poolThatNeverPurgesIsCaught(@ForAll("neverPurging") Program program)
      throws InterruptedException {
    comparison.check(program);
  }

  @Provide
  Arbitrary<Program> onAUsersQueue() {
    return programs(Pairs.onAUsersQueue(), poolSteps());
  }

  @Provide
  Arbitrary<Program> fromTheBuilder() {
    return programs(Pairs.fromTheBuilder(), poolSteps());
  }

  @Provide
  Arbitrary<Program> stealing() {
    return programs(
        Pairs.thatSteal(),
        Arbitraries.frequencyOf(
            Tuple.of(4, poolSteps()), Tuple.of(1, PoolSteps.offersFromInside())));
  }

  @Provide
  Arbitrary<Program> withLimits() {
    return programs(Pairs.withLimitsNeverReached(), poolSteps());
  }

  @Provide
  Arbitrary<Program> onTheRealClock() {
    return programs(Pairs.schedulersOnTheRealClock(), TimerSteps.onTheRealClock());
  }

  @Provide
  Arbitrary<Program> onAManualClock() {
    return programs(Pairs.schedulersOnAManualClock(), TimerSteps.onAManualClock());
  }

  @Provide
  Arbitrary<Program> neverPurging() {
    Pair pair =
        new Pair(
            "A pool that never purges",
            (threads, time) ->
                new ThreadPoolExecutor(1, 1, 1, DAYS, new LinkedBlockingQueue<>(), threads),
            (threads, time) ->
                new ThreadPool(1, 1, 1, DAYS, new LinkedBlockingQueue<>(), threads) {
                  @Override
                  public void purge() {}
                });
    return programs(Arbitraries.just(pair), poolSteps());
  }

  private static Arbitrary<Step> poolSteps() {
    return PoolSteps.with(PoolSteps.submissions(), PoolSteps.resizes());
  }

  private static Arbitrary<Program> programs(Arbitrary<Pair> pairs, Arbitrary<Step> steps) {
    return Combinators.combine(pairs, StepList.of(steps)).as(Program::new);
  }

  static final class ExpectsTheShortestProgram implements PerProperty.Lifecycle {
    @Override
    public void onSuccess() {
      throw new AssertionError("No program told the pools apart");
    }

    @Override
    public PropertyExecutionResult onFailure(PropertyExecutionResult result) {
      Program shrunk = (Program) result.shrunkSample().orElseThrow().parameters().get(0);
      assertThat(shrunk.steps()).hasSize(4);
      assertThat(result.throwable().orElseThrow().getMessage())
          .containsSubsequence(
              "#1 that blocks", "submit(", "#2.cancel(", "purge()", "QUEUE", "[#2]");
      return result.mapToSuccessful();
    }
  }
}
