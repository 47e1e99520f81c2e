package dev.bobbin.benchmarks;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One row of the report.
 *
 * @param name what a filter matches
 * @param method the method of {@link #benchmarks} that runs it
 * @param batch tasks in one submitter's round
 * @param target the ratio to the best peer that Bobbin aims for
 * @param subject the {@link Feature}, {@link Way}, {@link SteadyRate} or {@link Server} that it
 *     times, if any
 */
record Workload(
    String name,
    Kind kind,
    String method,
    Cost cost,
    int submitters,
    int threads,
    int batch,
    double target,
    @Nullable Subject subject) {

  static final double USUAL_WARM_UP_SECONDS = 4.0 / 3;

  /** What a benchmark takes, by name, as its parameter {@code subject}. */
  interface Subject {
    String name();

    /** Returns who takes part beside Bobbin. */
    Set<Contender> peers();

    /** Longer where there is much code to compile, or each round runs its code only once. */
    double warmUpSeconds();
  }

  /** Why a workload is there, which decides who takes part. */
  enum Kind {
    /** The pool's own cost is most of the time. */
    LEAD,
    /** A pool that won the others by spinning, or by leaving threads asleep, would lose here. */
    GUARD,
    /** A guard whose time is set by the limit on threads, which virtual threads do not have. */
    THREAD_BOUND_GUARD,
    /** Runs on schedulers, from {@link TimerBenchmarks}. */
    TIMER,
    /** A {@link Feature}, such as task control, beside what users do without it. */
    CONTROL,
    /** Tasks that workers submit, from {@link StealingRounds}. */
    STEALING,
    /** Requests to a {@link Server} on loopback, on its own executor and on Bobbin. */
    SERVER,
    /** Tasks through a Redis server, from {@link ClusterRounds}. */
    CLUSTER,
    /** A {@link Way} in, beside the peers that offer it. */
    WAY,
    /** A way in at a size that needs a large heap. */
    HUGE,
    /** Waits under an {@link OpenLoop}. */
    OPEN_LOOP,
    /** The CPU time that a task costs at a {@link SteadyRate}. */
    STEADY
  }

  /** What is reported, always in nanoseconds. */
  enum Cost {
    TIME_PER_TASK,
    TIME_PER_ROUND,
    CPU_PER_TASK,
    WAIT_PER_TASK,
    P99_WAIT
  }

  Class<?> benchmarks() {
    return switch (kind) {
      case LEAD, GUARD, THREAD_BOUND_GUARD -> PoolBenchmarks.class;
      case TIMER -> TimerBenchmarks.class;
      case CONTROL, STEALING, CLUSTER, WAY, HUGE, OPEN_LOOP -> RoundBenchmarks.class;
      case STEADY -> SteadyBenchmarks.class;
      case SERVER -> ServerBenchmarks.class;
    };
  }

  String heap() {
    return switch (kind) {
      case HUGE -> "4g";
      case TIMER -> "2g";
      default -> "512m";
    };
  }

  /** Returns each contender's number of trials. Long ones are fewer. */
  int repeats() {
    return measuredSeconds() > 1 ? 2 : 3;
  }

  double warmUpSeconds() {
    return subject == null ? USUAL_WARM_UP_SECONDS : subject.warmUpSeconds();
  }

  int measuredSeconds() {
    return switch (kind) {
      case CLUSTER -> 4;
      case SERVER -> 2;

      default -> 1;
    };
  }

  List<Contender> contenders() {
    return Arrays.stream(Contender.values()).filter(this::admits).toList();
  }

  private boolean admits(Contender contender) {
    if (subject != null) {
      return contender == Contender.BOBBIN || subject.peers().contains(contender);
    }
    if (kind == Kind.TIMER) {
      return contender.hasTimers();
    }
    return contender.isPool() && (kind == Kind.LEAD || !contender.isDropIn());
  }

  /** Whether a contender's figure can be the best peer's. */
  boolean ranks(Contender contender) {
    return contender != Contender.BOBBIN
        && !contender.isDropIn()
        && !(contender == Contender.VIRTUAL && kind == Kind.THREAD_BOUND_GUARD);
  }
}
