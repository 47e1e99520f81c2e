package dev.bobbin.benchmarks;

import static dev.bobbin.benchmarks.Contender.FORK_JOIN;
import static dev.bobbin.benchmarks.Contender.JDK_ARRAY;
import static dev.bobbin.benchmarks.Contender.JDK_COMPLETION;
import static dev.bobbin.benchmarks.Contender.JDK_INVOKE_ALL;
import static dev.bobbin.benchmarks.Contender.JDK_LINKED;
import static dev.bobbin.benchmarks.Contender.JDK_PRIORITY;
import static dev.bobbin.benchmarks.Contender.RESILIENCE4J;
import static dev.bobbin.benchmarks.Contender.SPRING;
import static dev.bobbin.benchmarks.Contender.THREADLY;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.Locale;
import java.util.Set;

/** The features that are timed, each beside what users do without it. */
enum Feature implements Round.Subject {
  KEYS_FEW,
  KEYS_MANY,
  PRIORITIES,
  TIMEOUTS,
  RETRY,
  CONTEXT,
  MAP_ORDERED,
  MAP_UNORDERED,
  NESTED,
  PAUSE,
  STOP,
  METRICS,
  SPRING_ASYNC,
  GROUPS_FEW,
  GROUPS_MANY,
  UNREACHED_RATE;

  private static final int FEW_KEYS = 8;
  private static final int TASKS_OF_EACH_OF_MANY_KEYS = 4;

  /** The JDK's pool is on the array queue, its best for futures, unless another is needed. */
  @Override
  public Set<Contender> peers() {
    return switch (this) {
      case KEYS_FEW, KEYS_MANY, GROUPS_FEW, GROUPS_MANY -> Set.of(THREADLY);
      case PRIORITIES -> Set.of(THREADLY, JDK_PRIORITY);
      case TIMEOUTS, RETRY, CONTEXT, PAUSE -> Set.of(JDK_ARRAY);
      case MAP_ORDERED -> Set.of(JDK_ARRAY, JDK_INVOKE_ALL);
      case MAP_UNORDERED -> Set.of(JDK_COMPLETION, JDK_INVOKE_ALL);
      case NESTED -> Set.of(FORK_JOIN);
      // Each round makes a pool, and the linked queue is the cheaper to make.
      case STOP -> Set.of(JDK_ARRAY, JDK_LINKED);
      case METRICS -> Set.of(JDK_ARRAY, JDK_LINKED);
      case SPRING_ASYNC -> Set.of(SPRING);
      case UNREACHED_RATE -> Set.of(RESILIENCE4J);
    };
  }

  @Override
  public double warmUpSeconds() {
    return switch (this) {
      case SPRING_ASYNC -> 4;
      case STOP -> 7;
      default -> Workload.USUAL_WARM_UP_SECONDS;
    };
  }

  double target() {
    return this == SPRING_ASYNC ? 1.5 : 2;
  }

  /** Returns how the names of its workloads start. */
  String label() {
    String own = name().toLowerCase(Locale.ROOT).replace('_', '-');
    return switch (this) {
      case METRICS, SPRING_ASYNC -> own;
      case GROUPS_FEW, GROUPS_MANY, UNREACHED_RATE -> "overload-" + own;
      default -> "control-" + own;
    };
  }

  @Override
  public Round open(Contender contender, int threads, int batch) throws Exception {
    PoolRounds pools = new PoolRounds(contender, threads, batch);
    return switch (this) {
      case MAP_ORDERED, MAP_UNORDERED -> pools.map(/* ordered= */ this == MAP_ORDERED);
      case NESTED -> pools.nested();
      case PAUSE -> pools.pause();
      case STOP -> pools.stop();
      case SPRING_ASYNC -> new SpringRounds(contender, threads, batch).async(() -> 1);
      default -> open(new TaskRounds(contender, threads, batch));
    };
  }

  private Round open(TaskRounds tasks) throws Exception {
    return switch (this) {
      case KEYS_FEW, KEYS_MANY -> tasks.keys(keysIn(tasks.batch()));
      case PRIORITIES -> tasks.priorities();
      case TIMEOUTS -> tasks.timeouts();
      case RETRY -> tasks.retry();
      case CONTEXT -> tasks.context();
      case METRICS -> tasks.metrics(new PrometheusMeterRegistry(PrometheusConfig.DEFAULT));
      case GROUPS_FEW, GROUPS_MANY -> tasks.groups(keysIn(tasks.batch()));
      case UNREACHED_RATE -> tasks.unreachedRate();
      default -> throw new IllegalArgumentException(this + " has no round of tasks");
    };
  }

  /** Returns the number of keys or groups. */
  private int keysIn(int batch) {
    return this == KEYS_FEW || this == GROUPS_FEW
        ? FEW_KEYS
        : Math.max(1, batch / TASKS_OF_EACH_OF_MANY_KEYS);
  }
}
