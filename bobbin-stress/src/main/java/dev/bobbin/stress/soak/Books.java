package dev.bobbin.stress.soak;

import java.util.Arrays;

/** The audited tasks, by fate. Only the auditing thread uses it. */
@SuppressWarnings("EnumOrdinal") // An EnumMap would box a count for each task.
final class Books {
  private final long[] tasks = new long[Fate.values().length];
  private long runsByWorkers;
  private long maybeHelped;

  void enter(Fate fate, int runs) {
    tasks[fate.ordinal()]++;
    runsByWorkers += runs;
  }

  /** Notes a task that counts as completed only if no waiting worker ran it. */
  void allowForHelping() {
    maybeHelped++;
  }

  void add(Books other) {
    Arrays.setAll(tasks, fate -> tasks[fate] + other.tasks[fate]);
    runsByWorkers += other.runsByWorkers;
    maybeHelped += other.maybeHelped;
  }

  long count(Fate fate) {
    return tasks[fate.ordinal()];
  }

  long total() {
    return Arrays.stream(tasks).sum();
  }

  /** Returns the least that {@code getCompletedTaskCount} may say of these tasks. */
  long leastCompleted() {
    return runsByWorkers;
  }

  /** A cancelled future counts as completed if a worker reached it, which nobody can see. */
  long mostCompleted() {
    return runsByWorkers + maybeHelped + count(Fate.CANCELLED);
  }
}
