package dev.bobbin.stress.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.Overflow;
import dev.bobbin.ThreadPool;
import dev.bobbin.ThreadPoolBuilder;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Counts steps where a benchmark would time them, so that it can run with the other tests. */
class PayForUseTest {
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
    assertThat(steps).noneMatch(Step::allocates).noneMatch(PayForUseTest::isOfStealing);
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
    assertThat(stepsOfAFamily(/* steals= */ false)).noneMatch(PayForUseTest::isOfStealing);
    assertThat(stepsOfAFamily(/* steals= */ true)).anyMatch(PayForUseTest::isOfStealing);
  }

  /** From the making of a pool to its end, with a task that submits more than there is room for. */
  private static Set<Step> stepsOfAFamily(boolean steals) {
    Fault.Census census = new Fault.Census();
    Cast cast = new Cast();
    Step.observe(census);
    try {
      cast.startAct(() -> Family.live(steals, cast));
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

  /** A class of its own, so that the core is not loaded with the test, before it has steps. */
  private static final class Family {
    static void live(boolean steals, Cast cast) {
      ThreadPoolBuilder builder =
          ThreadPool.builder("family")
              .threads(2)
              .queueCapacity(4)
              .whenFull(Overflow.discardOldest())
              .threadFactory(cast::newWorker);
      try (ThreadPool pool = (steals ? builder.workStealing() : builder).build()) {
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
