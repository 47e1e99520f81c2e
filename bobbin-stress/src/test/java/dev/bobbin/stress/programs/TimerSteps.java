package dev.bobbin.stress.programs;

import static dev.bobbin.stress.programs.PoolSteps.KINDS;
import static dev.bobbin.stress.programs.PoolSteps.submit;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static net.jqwik.api.Arbitraries.of;
import static net.jqwik.api.Combinators.combine;

import dev.bobbin.Scheduler;
import java.time.Duration;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Tuple;

/** The steps of a scheduler. Times are in hours, so on the real clock a delay never runs out. */
final class TimerSteps {
  private static final Arbitrary<Integer> DELAYS = of(0, 1, 2, 3, -1);
  private static final Arbitrary<Integer> PERIODS = of(1, 2, 3, 0);

  private interface Repeater {
    ScheduledFuture<?> repeat(
        ScheduledExecutorService scheduler, Runnable task, long delay, long period, TimeUnit unit);
  }

  private TimerSteps() {}

  static Arbitrary<Step> onTheRealClock() {
    return with(PoolSteps.resizes());
  }

  static Arbitrary<Step> onAManualClock() {
    return Arbitraries.frequencyOf(
        Tuple.of(6, with(of(1, 2, 3).map(TimerSteps::fixThreads))),
        Tuple.of(1, of(1, 2, 3).map(TimerSteps::advance)));
  }

  private static Arbitrary<Step> with(Arbitrary<Step> resizes) {
    Arbitrary<Step> submissions =
        Arbitraries.frequencyOf(
            Tuple.of(2, PoolSteps.submissions()),
            Tuple.of(2, oneShots()),
            Tuple.of(1, periodic("AtFixedRate", ScheduledExecutorService::scheduleAtFixedRate)),
            Tuple.of(
                1, periodic("WithFixedDelay", ScheduledExecutorService::scheduleWithFixedDelay)));
    return Arbitraries.frequencyOf(
        Tuple.of(12, PoolSteps.with(submissions, resizes)), Tuple.of(1, shutdownPolicies()));
  }

  private static Arbitrary<Step> oneShots() {
    return combine(KINDS, DELAYS)
        .as((kind, delay) ->
            submit(
                "schedule(%s, " + delay + " h)",
                kind,
                (rig, task) -> scheduler(rig).schedule(task.asCallable(), delay, HOURS)));
  }

  private static Arbitrary<Step> periodic(String how, Repeater repeater) {
    return combine(KINDS, DELAYS, PERIODS)
        .as((kind, delay, period) ->
            submit(
                "schedule" + how + "(%s, " + delay + " h, " + period + " h)",
                kind,
                (rig, task) ->
                    repeater.repeat(
                        scheduler(rig),
                        task,
                        HOURS.toNanos(delay),
                        untied(period, rig),
                        NANOSECONDS)));
  }

  /** Shortens a period by a hair of its own: on the JDK's clock, a repeat ties with nothing. */
  private static long untied(int hours, Rig rig) {
    return hours == 0 ? 0 : HOURS.toNanos(hours) - 1_000 - rig.tasks.all().size();
  }

  private static ScheduledExecutorService scheduler(Rig rig) {
    return (ScheduledExecutorService) rig.pool;
  }

  private static Arbitrary<Step> shutdownPolicies() {
    return Arbitraries.oneOf(
        of(false, true).map(TimerSteps::periodicPolicy),
        of(false, true).map(TimerSteps::delayedPolicy));
  }

  private static Step periodicPolicy(boolean run) {
    return new Step(
        "setContinueExistingPeriodicTasksAfterShutdownPolicy(" + run + ")",
        rig -> {
          if (run && Allowances.periodicTasksAreAllowedAfterShutdown(rig)) {
            return "left out";
          }
          if (rig.pool instanceof JdkScheduler jdk) {
            jdk.setContinueExistingPeriodicTasksAfterShutdownPolicy(run);
          } else {
            ((Scheduler) rig.pool).setContinueExistingPeriodicTasksAfterShutdownPolicy(run);
          }
          return Step.RETURNS;
        });
  }

  private static Step delayedPolicy(boolean run) {
    return Step.of(
        "setExecuteExistingDelayedTasksAfterShutdownPolicy(" + run + ")",
        rig -> {
          if (rig.pool instanceof JdkScheduler jdk) {
            jdk.setExecuteExistingDelayedTasksAfterShutdownPolicy(run);
          } else {
            ((Scheduler) rig.pool).setExecuteExistingDelayedTasksAfterShutdownPolicy(run);
          }
        });
  }

  /** A scheduler from the builder grows to its maximum, so that is kept equal to the core size. */
  private static Step fixThreads(int count) {
    return Step.of(
        "set both sizes to " + count,
        rig -> {
          rig.pool.setMaximumPoolSize(Math.max(count, rig.pool.getCorePoolSize()));
          rig.pool.setCorePoolSize(count);
          rig.pool.setMaximumPoolSize(count);
        });
  }

  private static Step advance(int hours) {
    return Step.of(
        "advance " + hours + " h",
        rig -> {
          rig.time.advance(Duration.ofHours(hours));
          if (rig.pool instanceof ManualJdkScheduler jdk) {
            jdk.timeMoved();
          }
        });
  }
}
