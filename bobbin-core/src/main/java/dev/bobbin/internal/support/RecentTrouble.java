package dev.bobbin.internal.support;

import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A pool's latest failures and refusals, for its diagnosis. A task that succeeds costs it nothing.
 */
public final class RecentTrouble {
  private static final long RECENT_NANOS = TimeUnit.MINUTES.toNanos(1);
  private static final int RECENT_TASKS = 20;

  /** One or two failures are no pattern. */
  private static final int FEWEST_FAILURES = 3;

  private static final int LONGEST_MESSAGE = 200;

  private final LongSupplier completed;

  // Guarded by this object's monitor.

  /** For each of the latest failures, how many tasks had completed before it. */
  private final long[] failedAfter = new long[RECENT_TASKS];

  private long failures;
  private long lastFailureAt;

  /** Text, as the exception could keep a task or a class loader alive. */
  private String lastFailure = "";

  private @Nullable String lastFailedTask;

  /** Those since the last whole minute that had none. */
  private long refusals;

  private long firstRefusalAt;
  private long lastRefusalAt;

  public RecentTrouble(LongSupplier completed) {
    this.completed = completed;
  }

  /** Never throws, as the failure itself must still be reported. */
  public void failed(Throwable failure, @Nullable String taskName) {
    try {
      failed(describe(failure), taskName, completed.getAsLong(), System.nanoTime());
    } catch (StackOverflowError | OutOfMemoryError noRoom) {
      // The diagnosis does without this one.
    }
  }

  private synchronized void failed(
      String failure, @Nullable String taskName, long completedBefore, long now) {
    failedAfter[(int) (failures++ % RECENT_TASKS)] = completedBefore;
    lastFailure = failure;
    lastFailedTask = taskName;
    lastFailureAt = now;
  }

  private static String describe(Throwable failure) {
    try {
      String text = failure.toString();
      return text.substring(0, Math.min(text.length(), LONGEST_MESSAGE));
    } catch (RuntimeException | LinkageError | AssertionError brokenMessage) {
      return failure.getClass().getName();
    }
  }

  public synchronized void refused(long now) {
    if (refusals == 0 || now - lastRefusalAt > RECENT_NANOS) {
      refusals = 0;
      firstRefusalAt = now;
    }
    refusals++;
    lastRefusalAt = now;
  }

  /** Returns a clause on the refusals if the last was within a minute, or else "". */
  public synchronized String describeRefusals(long now) {
    if (refusals == 0 || now - lastRefusalAt > RECENT_NANOS) {
      return "";
    }
    long minutes = TimeUnit.NANOSECONDS.toMinutes(now - firstRefusalAt) + 1;
    return (refusals == 1 ? "1 task was" : refusals + " tasks were")
        + " refused in the last "
        + (minutes == 1 ? "minute" : minutes + " minutes");
  }

  /** Returns a clause if most of the latest tasks failed, the last within a minute; or else "". */
  public String describeFailures(long now) {
    long done = completed.getAsLong();
    synchronized (this) {
      long failed =
          Arrays.stream(failedAfter)
              .limit(failures)
              .filter(after -> after >= done - RECENT_TASKS)
              .count();
      // A task that times out as it waits has failed, and never completes.
      long tasks = Math.max(failed, Math.min(done, RECENT_TASKS));
      return failed < FEWEST_FAILURES || 2 * failed <= tasks || now - lastFailureAt > RECENT_NANOS
          ? ""
          : "%s of the last %s tasks failed, the latest%s with %s"
              .formatted(
                  failed,
                  tasks,
                  lastFailedTask == null ? "" : ", " + Reporter.quote(lastFailedTask) + ",",
                  Reporter.quote(lastFailure));
    }
  }
}
