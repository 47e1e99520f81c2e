package dev.bobbin.internal.engine;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.bobbin.internal.support.Reporter;
import dev.bobbin.internal.workers.Hooks;
import dev.bobbin.internal.workers.Limits;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class LookoutTest {
  @Test
  void laterSubmitterWakesASleeperPastASearcherThatNeverLooks() throws Exception {
    Limits limits = new Limits(1, 1, 0, 100_000, 1, false, true);
    OwnQueueEngine engine =
        new OwnQueueEngine(limits, Thread::new, new NoHooks(), new Reporter("test"));
    AtomicBoolean ran = new AtomicBoolean();
    engine.prestart();
    await().until(engine.idle::needsWaking);
    // Stands for a worker that was woken and has no core.
    engine.idle.beginSearch();
    try {
      engine.offer(() -> ran.set(true));

      await()
          .pollInterval(Duration.ofMillis(1))
          .atMost(30, SECONDS)
          .until(() -> engine.offer(() -> {}) && ran.get());
    } finally {
      engine.idle.endSearch();
      engine.shutdown();
    }
    assertThat(engine.crew.awaitTermination(30, SECONDS)).isTrue();
  }

  private static final class NoHooks implements Hooks {
    @Override
    public void beforeExecute(Thread thread, Runnable task) {}

    @Override
    public void afterExecute(Runnable task, Throwable failure) {}

    @Override
    public void terminated() {}
  }
}
