package dev.bobbin.stress.soak;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** One submitter's part in a wave. */
final class Burst implements Runnable {
  /** Cuts a flood short where each task costs a refusal or a wait. */
  private static final long LONGEST_NANOS = TimeUnit.MILLISECONDS.toNanos(4);

  private static final int TASKS_PER_CLOCK_READ = 64;

  private final Wave wave;
  private final Mix mix;
  private final Dice dice;
  private final Probe[] tasks;
  private final AtomicInteger submitted = new AtomicInteger();
  private volatile boolean over;

  Burst(Wave wave, Mix mix, Dice dice) {
    this.wave = wave;
    this.mix = mix;
    this.dice = dice;
    this.tasks = new Probe[dice.between(1, mix.longestBurst())];
  }

  @Override
  public void run() {
    List<Probe> timeouts = new ArrayList<>();
    long start = System.nanoTime();
    for (int i = 0; i < tasks.length; i++) {
      Probe task = mix.drawTask(wave, dice);
      task.submit();
      tasks[i] = task;
      submitted.setRelease(i + 1);
      if (task instanceof TimerProbe timer && timer.delayNanos == Mix.TIMEOUT_NANOS) {
        timeouts.add(task);
      }
      if ((i + 1) % TASKS_PER_CLOCK_READ == 0 && System.nanoTime() - start > LONGEST_NANOS) {
        break;
      }
    }
    over = true;
    timeouts.forEach(timeout -> timeout.cancelAsUser(false));
  }

  boolean hasReached(int percent) {
    return over || submitted.get() >= tasks.length * percent / 100;
  }

  /** Picks a task for another thread to meddle with, most often one that may still be queued. */
  Optional<Probe> pickRecent(Dice theirDice) {
    int count = submitted.get();
    return count == 0 ? Optional.empty() : Optional.of(tasks[count - theirDice.scaleUpTo(count)]);
  }

  void checkAllOver() {
    for (int i = 0; i < submitted.get(); i++) {
      if (!tasks[i].isOver()) {
        tasks[i].fail("was not over when the pool was idle");
      }
    }
  }

  void audit() throws InterruptedException {
    int count = submitted.get();
    for (int i = 0; i < count; i++) {
      tasks[i].audit(false);
    }
  }
}
