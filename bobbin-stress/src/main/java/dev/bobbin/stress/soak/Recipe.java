package dev.bobbin.stress.soak;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.bobbin.Growth;
import dev.bobbin.MissedRuns;
import dev.bobbin.Scheduler;
import dev.bobbin.ThreadPool;
import dev.bobbin.ThreadPoolBuilder;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.SynchronousQueue;

/** How a pool is made. */
record Recipe(
    Kind kind, int min, int max, int capacity, Duration keepAlive, Growth growth, Extras extras) {
  static final int MOST_THREADS = 8;
  static final List<Integer> CAPACITIES =
      List.of(0, 1, 2, 7, 64, 600, 20_000, 100_000, 100_000, Integer.MAX_VALUE, Integer.MAX_VALUE);

  /** The long ones matter too: a worker that times out would rescue a stranded task. */
  static final List<Duration> KEEP_ALIVES =
      List.of(
          Duration.ofNanos(1),
          Duration.ofNanos(30_000),
          Duration.ofMillis(1),
          Duration.ofDays(1),
          Duration.ofDays(1));

  enum Kind {
    OWN_QUEUE,
    USER_QUEUE,
    SCHEDULER,
    SCHEDULER_FROM_CONSTRUCTOR
  }

  static Recipe draw(Kind kind, boolean withExtras, boolean steals, Dice dice) {
    int max = dice.scaleUpTo(MOST_THREADS);
    int capacity = dice.pick(CAPACITIES);
    boolean threadsFirst = isBuilt(kind) && (capacity == Integer.MAX_VALUE || dice.oneIn(2));
    Growth growth = threadsFirst ? Growth.THREADS_FIRST : Growth.QUEUE_FIRST;
    Extras extras = withExtras && isBuilt(kind) ? Extras.draw(dice) : Extras.NONE;
    if (steals && isBuilt(kind)) {
      extras = extras.withStealing();
    }
    return new Recipe(
        kind, dice.between(0, max), max, capacity, dice.pick(KEEP_ALIVES), growth, extras);
  }

  /** Returns it with groups, a rate limit or a limit on waits, if its kind can have them. */
  Recipe withOverload(Dice dice) {
    return isBuilt(kind) ? with(Overload.draw(dice)) : this;
  }

  Recipe with(Overload settings) {
    return new Recipe(kind, min, max, capacity, keepAlive, growth, extras.with(settings));
  }

  Overload overload() {
    return extras.overload();
  }

  private static boolean isBuilt(Kind kind) {
    return kind == Kind.OWN_QUEUE || kind == Kind.SCHEDULER;
  }

  Policy drawPolicy(Dice dice) {
    Policy policy = dice.pick(Policy.ALL);
    return policy.equals(Policy.GROW) && !isBuilt(kind) ? Policy.BLOCK : policy;
  }

  ThreadPool make(String name, Watchdog watchdog, Dice dice) {
    return switch (kind) {
      case OWN_QUEUE -> build(ThreadPool.builder(name), watchdog);
      case SCHEDULER ->
          build(
              Scheduler.builder(name).missedRuns(dice.pick(List.of(MissedRuns.values()))),
              watchdog);
      case USER_QUEUE -> new ThreadPool(min, max, keepAlive.toNanos(), NANOSECONDS, queue(dice));
      case SCHEDULER_FROM_CONSTRUCTOR -> new Scheduler(min);
    };
  }

  private ThreadPool build(ThreadPoolBuilder builder, Watchdog watchdog) {
    extras.addTo(builder, watchdog);
    return builder
        .threads(min, max)
        .queueCapacity(capacity)
        .keepAlive(keepAlive)
        .growth(growth)
        .build();
  }

  private BlockingQueue<Runnable> queue(Dice dice) {
    if (capacity == 0) {
      return new SynchronousQueue<>(dice.oneIn(2));
    }
    if (dice.oneIn(2)) {
      return new LinkedBlockingQueue<>(capacity);
    }
    return capacity == Integer.MAX_VALUE
        ? new LinkedTransferQueue<>()
        : new ArrayBlockingQueue<>(capacity);
  }
}
