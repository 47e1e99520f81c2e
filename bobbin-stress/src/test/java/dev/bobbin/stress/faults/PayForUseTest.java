package dev.bobbin.stress.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.Overflow;
import dev.bobbin.ThreadPool;
import dev.bobbin.ThreadPoolBuilder;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Counts steps where a benchmark would time them, so that it can run with the other tests. */
class PayForUseTest {
  private static final Duration DAY = Duration.ofDays(1);
  private static final List<String> OVERLOAD_CLASSES =
      List.of(
          "CarrierTask",
          "Group",
          "GroupedTask",
          "GroupQueue",
          "Groups",
          "GroupTable",
          "QueueWaitLimit",
          "RateLimiter",
          "Rotation",
          "SlidingWindow",
          "StartRate");

  @BeforeAll
  static void weaveSteps() {
    StepWeaver.install();
  }

  @Test
  void executeOnABusyPoolTakesNoLockClockHeapOrFeature() throws Exception {
    CountDownLatch gate = new CountDownLatch(1);
    CountDownLatch done = new CountDownLatch(1);
    Runnable nothing = () -> {};
    Fault.Census census = new Fault.Census();
    Cast cast = new Cast();
    try (ThreadPool pool =
        ThreadPool.builder("plain").threads(1).whenFull(Overflow.block()).build()) {
      CountDownLatch busy = new CountDownLatch(1);
      pool.execute(() -> {
        busy.countDown();
        Job.waitingFor(gate).run();
      });
      busy.await();

      Step.observe(census);
      Runnable last =
          () -> {
            Step.observe(null);
            done.countDown();
          };
      // As a ThreadPool in the lambda, it would be loaded with this class, before it has steps.
      Executor executor = pool;
      cast.startAct(() -> {
        executor.execute(nothing);
        executor.execute(last);
        gate.countDown();
      });
      done.await();
    }

    Set<Step> steps = census.visits().keySet();
    assertThat(steps)
        .noneMatch(Step::allocates)
        .noneMatch(PayForUseTest::isOfStealing)
        .noneMatch(PayForUseTest::isOfOverload)
        .noneMatch(step -> isIn(step, "OverloadControl"));
    assertThat(steps.stream().map(Step::where))
        .anyMatch(where -> where.startsWith("fill()"))
        .anyMatch(where -> where.startsWith("take()"))
        .noneMatch(where -> where.matches("(nanoTime|lock|park|unpark|descend)\\(.*"))
        .noneMatch(where ->
            where.matches(
                ".* at (Timer|Overflow|TaskFuture|Nested|Contextual|Mailbox|Keyed|Numbered|Turn|Gate|StopLog|Monitor).*"));
  }

  @Test
  void onlyAPoolThatStealsEntersTheClassesForIt() {
    assertThat(stepsOfAFamily(Kind.PLAIN)).noneMatch(PayForUseTest::isOfStealing);
    assertThat(stepsOfAFamily(Kind.STEALING)).anyMatch(PayForUseTest::isOfStealing);
  }

  @Test
  void onlyAPoolWithGroupsOrLimitsEntersTheClassesForThem() {
    assertThat(stepsOfAFamily(Kind.PLAIN)).noneMatch(PayForUseTest::isOfOverload);
    assertThat(stepsOfAFamily(Kind.STEALING)).noneMatch(PayForUseTest::isOfOverload);
    Set<Step> limited = stepsOfAFamily(Kind.LIMITED);
    assertThat(OVERLOAD_CLASSES)
        .allMatch(name -> limited.stream().anyMatch(step -> isIn(step, name)));
  }

  /** From the making of a pool to its end, with a task that submits more than there is room for. */
  private static Set<Step> stepsOfAFamily(Kind kind) {
    Fault.Census census = new Fault.Census();
    Cast cast = new Cast();
    Step.observe(census);
    try {
      cast.startAct(() -> Family.live(kind, cast));
      cast.until("the pool has ended", () -> cast.actsHaveEnded() && cast.workersHaveEnded());
    } finally {
      Step.observe(null);
    }
    assertThat(cast.uncaught).isEmpty();
    return census.visits().keySet();
  }

  private static boolean isOfStealing(Step step) {
    return step.where().matches(".* at (Local|WorkStealing).*");
  }

  private static boolean isOfOverload(Step step) {
    return OVERLOAD_CLASSES.stream().anyMatch(name -> isIn(step, name));
  }

  private static boolean isIn(Step step, String className) {
    return step.where().contains(" at " + className + ".java:");
  }

  private enum Kind {
    PLAIN,
    STEALING,
    LIMITED
  }

  /** A class of its own, so that the core is not loaded with the test, before it has steps. */
  private static final class Family {
    static void live(Kind kind, Cast cast) {
      ThreadPoolBuilder builder =
          ThreadPool.builder("family")
              .threads(2)
              .queueCapacity(4)
              .whenFull(Overflow.discardOldest())
              .threadFactory(cast::newWorker);
      if (kind == Kind.STEALING) {
        builder.workStealing();
      } else if (kind == Kind.LIMITED) {
        builder.groupBy(() -> "family").rateLimit(100, DAY).maxQueueWait(DAY);
      }
      try (ThreadPool pool = builder.build()) {
        cast.read(
            pool.submit(() -> {
              pool.pause();
              for (int i = 0; i < 8; i++) {
                pool.execute(() -> {});
              }
              pool.resume();
            }));
      }
    }
  }
}
