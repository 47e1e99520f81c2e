package dev.bobbin.stress.soak;

import dev.bobbin.Scheduler;
import dev.bobbin.StopReport;
import dev.bobbin.ThreadPool;
import java.time.Duration;
import java.util.List;

/** The ways to end a pool in the middle of its last wave. */
final class Ending {
  private static final int LONGEST_SHORT_GRACE_NANOS = 1_000_000;

  private final Wave wave;
  private final ThreadPool pool;
  private final Dice dice;

  /** Make this before the wave starts. */
  Ending(Wave wave, Dice dice) {
    this.wave = wave;
    this.pool = wave.pool;
    this.dice = dice;
    if (pool instanceof Scheduler scheduler) {
      scheduler.setContinueExistingPeriodicTasksAfterShutdownPolicy(dice.oneIn(3));
      if (dice.oneIn(3)) {
        scheduler.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        wave.permit(Fate.DROPPED);
      }
    }
  }

  /** Returns the tasks that the pool handed back. */
  List<Runnable> shutDown() {
    wave.watchdog.expect(() -> "shutdown, shutdownNow, stop or close to return");
    switch (dice.between(1, 6)) {
      case 1 -> pool.shutdown();
      case 2 -> pool.close();
      case 3, 4 -> stop();
      default -> {
        if (dice.oneIn(4)) {
          pool.shutdown();
        }
        wave.subject.noteStopping();
        return pool.shutdownNow();
      }
    }
    return List.of();
  }

  private void stop() {
    boolean finishQueue = dice.oneIn(2);
    if (!finishQueue || pool instanceof Scheduler) {
      wave.permit(Fate.DROPPED);
    }
    if (!finishQueue) {
      wave.subject.noteStartingNoMore();
    }
    Duration grace = Duration.ofDays(1);
    if (dice.oneIn(2)) {
      grace = Duration.ofNanos(dice.scaleUpTo(LONGEST_SHORT_GRACE_NANOS));
      wave.subject.noteCuttingShort();
    }
    StopReport report = finishQueue ? pool.stop(grace) : pool.stopAfterRunning(grace);
    if (report.endedInTime() ? !pool.isTerminated() : !wave.subject.isCuttingShort()) {
      wave.watchdog.fail("stop returned too soon. " + report);
    }
  }
}
