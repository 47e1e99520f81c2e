package dev.bobbin.internal.dispatch;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.bobbin.internal.support.Reporter;
import dev.bobbin.internal.workers.Hooks;
import dev.bobbin.internal.workers.Limits;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class WakingTest {
  @Test
  void taskThatMayBeSlowWakesASleeperPastASearcherThatNeverLooks() throws Exception {
    Limits limits = new Limits(1, 1, 0, 100_000, 1, false, true);
    OwnQueueDispatcher dispatcher =
        new OwnQueueDispatcher(limits, Thread::new, new NoHooks(), new Reporter("test"));
    AtomicBoolean ran = new AtomicBoolean();
    dispatcher.prestart();
    await().until(dispatcher.idleWorkers()::needsWaking);
    // Stands for a worker that was woken and has no core.
    dispatcher.idleWorkers().beginSearch();
    try {
      dispatcher.offer(() -> ran.set(true));

      await().atMost(30, SECONDS).untilTrue(ran);
    } finally {
      dispatcher.idleWorkers().endSearch();
      dispatcher.shutdown();
    }
    assertThat(dispatcher.workers.awaitTermination(30, SECONDS)).isTrue();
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
