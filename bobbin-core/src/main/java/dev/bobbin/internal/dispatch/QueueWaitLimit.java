package dev.bobbin.internal.dispatch;

import static java.util.Objects.requireNonNull;

import dev.bobbin.internal.workers.WorkerSet;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a new task would wait too long. Submitters do all of the work.
 *
 * <p>The estimate is the longest of four: by the pool's rate of starts, by those of the task's
 * priority and its group, and by the rate limit.
 */
final class QueueWaitLimit {

  private final OwnQueueDispatcher dispatcher;
  private final ReadyQueue ready;
  private final TaskCount count;
  private final long limitNanos;

  /** One for each priority, guarded by its own monitor. */
  private final StartRate[] rates = new StartRate[ReadyQueue.PRIORITIES];

  /**
   * For each submitter, the estimate for its last task if that was too long, and else 0. It is of a
   * JDK type, so that a thread that outlives the pool pins no class loader.
   */
  private final ThreadLocal<long[]> lastTooLong = ThreadLocal.withInitial(() -> new long[1]);

  QueueWaitLimit(OwnQueueDispatcher dispatcher, long limitNanos) {
    this.dispatcher = dispatcher;
    this.ready = dispatcher.readyQueue();
    this.count = dispatcher.taskCount();
    this.limitNanos = limitNanos;
    Arrays.setAll(rates, _ -> new StartRate(limitNanos));
  }

  /** Returns whether a task would start in time, with so many blocked submitters ahead of it. */
  boolean allows(Runnable task, int blockedAhead) {
    long expected = expectedWait(task, blockedAhead);
    lastTooLong.get()[0] = expected > limitNanos ? expected : 0;
    return expected <= limitNanos;
  }

  private long expectedWait(Runnable task, int blockedAhead) {
    NumberedTask<?> own = dispatcher.asOwn(task) instanceof NumberedTask<?> it ? it : null;
    NumberedTask<?> grouped = own != null && own.isGrouped() ? own : null;
    boolean busy = threadsAreBusy();
    long inPool =
        waitInPool(grouped, own == null ? ReadyQueue.NORMAL : own.priority(), blockedAhead, busy);
    if (grouped == null) {
      return inPool;
    }
    GroupSource groups = requireNonNull(ready.groups());
    return Math.max(inPool, groups.expectedWait(grouped, System.nanoTime(), limitNanos, busy));
  }

  private long waitInPool(
      @Nullable NumberedTask<?> grouped, int priority, int blockedAhead, boolean threadsAreBusy) {
    RateLimiter limiter = ready.limiter();
    if (!threadsAreBusy && limiter == null) {
      return 0;
    }
    TasksAhead ahead = TasksAhead.of(dispatcher, grouped, priority);
    long alike =
        ahead.alike() + (grouped == null && priority != ReadyQueue.HIGH ? blockedAhead : 0);
    long all = ahead.higher() + alike;
    long forPermit = limiter == null ? 0 : limiter.nanosUntilPermit(all);
    if (!threadsAreBusy) {
      return forPermit;
    }
    // Higher priorities that arrive later go first too, which only the second rate shows.
    long atOwnRate =
        priority == ReadyQueue.HIGH || !ready.hasPriorities() ? 0 : atRateOf(priority, alike);
    return Math.max(forPermit, Math.max(atRateOf(ReadyQueue.HIGH, all), atOwnRate));
  }

  /** Whether no thread is free or about to be started for a new task. */
  private boolean threadsAreBusy() {
    if (ready.hidesTasks()) {
      return ready.isPaused();
    }
    WorkerSet workers = dispatcher.workers();
    long runnable = count.runnable();
    int threads = workers.size();
    if (runnable >= threads
        && dispatcher.idleWorkers().count() == 0
        && workers.sizeWithStarting() == threads
        && threads >= workers.limits().threadsFor(runnable + 1)) {
      return true;
    }
    // This task may take the last thread. If they all hang, the next task must find that dated.
    if (runnable + 1 >= threads && runnable <= workers.limits().ceiling()) {
      atRateOf(ReadyQueue.HIGH, 0);
    }
    return false;
  }

  /** Judges by the starts of this priority and lower ones. */
  private long atRateOf(int priority, long tasksAhead) {
    StartRate rate = rates[priority];
    synchronized (rate) {
      long started = -ready.takenFromSlotsAbove(priority) + count.taken();
      rate.sample(
          System.nanoTime(),
          started,
          dispatcher.idleWorkers().sleeps(),
          Math.max(1, dispatcher.workers().size()));
      return rate.expectedWait(tasksAhead);
    }
  }

  /** Whether the calling thread's last task would have waited too long. */
  boolean refusedLast() {
    return lastTooLong.get()[0] > 0;
  }

  String describeRefusal() {
    Duration expected = Duration.ofNanos(lastTooLong.get()[0]);
    return "it would wait about "
        + (expected.toMillis() < 10 ? expected : expected.truncatedTo(ChronoUnit.MILLIS))
        + ", and maxQueueWait is "
        + Duration.ofNanos(limitNanos);
  }
}
