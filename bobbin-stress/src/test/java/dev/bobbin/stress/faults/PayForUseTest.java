package dev.bobbin.stress.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.Overflow;
import dev.bobbin.ThreadPool;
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
    assertThat(steps).noneMatch(Step::allocates);
    assertThat(steps.stream().map(Step::where))
        .anyMatch(where -> where.startsWith("fill()"))
        .anyMatch(where -> where.startsWith("take()"))
        .noneMatch(where -> where.matches("(nanoTime|lock|park|unpark|descend)\\(.*"))
        .noneMatch(where ->
            where.matches(
                ".* at (Timer|Overflow|TaskFuture|Nested|Contextual|Mailbox|Keyed|Numbered|Turn|Gate|StopLog|Monitor).*"));
  }
}
