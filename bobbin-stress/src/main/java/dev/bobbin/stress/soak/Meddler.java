package dev.bobbin.stress.soak;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.bobbin.PoolMonitor;
import dev.bobbin.ThreadPool;
import java.util.List;
import java.util.Optional;

/** Changes the pool, and takes tasks away from it, while a wave is submitted. */
final class Meddler implements Runnable {
  /** It must stop by itself: a resize would rescue a submitter that is blocked for no reason. */
  private static final int MOST_MOVES = 16;

  private static final int LONGEST_PAUSE_NANOS = 10_000;

  private static final PoolMonitor SILENT = new PoolMonitor() {};

  private final Wave wave;
  private final ThreadPool pool;
  private final Recipe recipe;
  private final List<Burst> bursts;
  private final Dice dice;

  Meddler(Wave wave, List<Burst> bursts, Dice dice) {
    this.wave = wave;
    this.pool = wave.pool;
    this.recipe = wave.subject.recipe;
    this.bursts = bursts;
    this.dice = dice;
  }

  @Override
  public void run() {
    Overload.Rate rate = wave.overload.rate();
    for (int moves = dice.scaleUpTo(MOST_MOVES); moves > 0; moves--) {
      dice.dawdle(LONGEST_PAUSE_NANOS);
      if (dice.oneIn(4)) {
        changeSettings();
      } else if (recipe.extras().controls() && dice.oneIn(4)) {
        pool.pause();
        dice.dawdle(LONGEST_PAUSE_NANOS);
        pool.resume();
      } else if (rate != null && dice.oneIn(16)) {
        changeRateForAWhile(rate);
      } else {
        takeTasksAway();
      }
    }
  }

  private void changeSettings() {
    switch (dice.between(1, 5)) {
      case 1 -> {
        int max = dice.scaleUpTo(Recipe.MOST_THREADS);
        pool.resize(dice.between(0, max), max);
      }
      case 2 -> pool.setKeepAliveTime(dice.pick(Recipe.KEEP_ALIVES).toNanos(), NANOSECONDS);
      case 3 -> wave.changePolicy(recipe.drawPolicy(dice));
      case 4 -> pool.setMonitor(dice.oneIn(4) ? SILENT : PoolMonitor.NONE);
      default -> {
        if (recipe.kind() != Recipe.Kind.USER_QUEUE) {
          pool.setQueueCapacity(dice.pick(Recipe.CAPACITIES));
        }
      }
    }
  }

  private void changeRateForAWhile(Overload.Rate usual) {
    wave.noteRateChange();
    if (dice.oneIn(2)) {
      pool.removeRateLimit();
    } else {
      Overload.Rate other = dice.pick(Overload.RATES);
      pool.setRateLimit(other.starts(), other.per());
    }
    dice.dawdle(LONGEST_PAUSE_NANOS);
    pool.setRateLimit(usual.starts(), usual.per());
  }

  private void takeTasksAway() {
    Optional<Probe> victim = dice.pick(bursts).pickRecent(dice);
    switch (dice.between(1, 8)) {
      case 1 -> pool.purge();
      case 2 -> pollQueue();
      case 3, 4 -> victim.map(Probe::asQueued).filter(pool::remove).ifPresent(this::reclaim);
      default -> victim.ifPresent(task -> task.cancelAsUser(dice.oneIn(2)));
    }
  }

  private void pollQueue() {
    Runnable head = pool.getQueue().poll();
    if (head != null) {
      reclaim(head);
    }
  }

  private void reclaim(Runnable task) {
    Probe.reclaim(task, Fate.REMOVED);
  }
}
