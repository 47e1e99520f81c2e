package dev.bobbin.examples;

import dev.bobbin.Pools;
import dev.bobbin.Scheduler;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import picocli.CommandLine.Command;

/** A delayed task, and the two kinds of periodic task when a run takes longer than its period. */
@Command(name = "timers", description = "See a delay, a fixed rate and a fixed delay side by side.")
final class Rhythms implements Callable<Integer> {
  private static final Duration PERIOD = Duration.ofMillis(200);
  private static final Duration WORK = Duration.ofMillis(300);
  private static final int RUNS_SHOWN = 5;

  private volatile long start;

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Closing the scheduler ends the periodic tasks.
  public Integer call() throws InterruptedException, ExecutionException {
    System.out.println("The period is 200 ms, but each run takes 300 ms. Runs never overlap, so");
    System.out.println("fixed rate starts again at once, and fixed delay first waits its 200 ms.");
    CountDownLatch rate = new CountDownLatch(RUNS_SHOWN);
    CountDownLatch delay = new CountDownLatch(RUNS_SHOWN);
    try (Scheduler timers = Pools.scheduled("timers", 3)) {
      start = System.nanoTime();
      Future<?> once =
          timers.schedule(() -> say("delayed task, due after 750 ms"), Duration.ofMillis(750));
      timers.scheduleAtFixedRate(() -> work("fixed rate", rate), Duration.ZERO, PERIOD);
      timers.scheduleWithFixedDelay(() -> work("fixed delay", delay), Duration.ZERO, PERIOD);
      once.get();
      rate.await();
      delay.await();
    }
    return 0;
  }

  private void work(String kind, CountDownLatch runsLeft) {
    if (runsLeft.getCount() > 0) {
      say(kind + ", run " + (RUNS_SHOWN + 1 - runsLeft.getCount()));
    }
    try {
      Thread.sleep(WORK);
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
    runsLeft.countDown();
  }

  private void say(String what) {
    System.out.printf("%5s ms  %s%n", Duration.ofNanos(System.nanoTime() - start).toMillis(), what);
  }
}
