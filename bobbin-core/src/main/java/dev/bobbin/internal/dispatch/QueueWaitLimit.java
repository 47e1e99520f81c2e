package dev.bobbin.internal.dispatch;

import static java.util.Objects.requireNonNull;

import dev.bobbin.internal.dispatch.GroupSource.Contention;
import dev.bobbin.internal.workers.WorkerSet;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a new task would wait too long. Submitters do all of the work, and only when the
 * task cannot start at once.
 *
 * <p>The estimate is the longest of three: by the pool's rate of starts, by that of the task's
 * group, and by the rate limit.
 */
final class QueueWaitLimit {
  private static final Contention NO_GROUPS = new Contention(0, 0, 0, 0);

  private final OwnQueueDispatcher dispatcher;
  private final ReadyQueue ready;
  private final TaskCount count;
  private final long limitNanos;

  /** Guarded by its own monitor. */
  private final StartRate rate;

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
    this.rate = new StartRate(limitNanos);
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
    if (grouped == null || isThrottled()) {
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
    long ahead = blockedAhead + tasksAhead(grouped, priority);
    return Math.max(
        threadsAreBusy ? atPoolsRate(ahead) : 0,
        limiter == null ? 0 : limiter.nanosUntilPermit(ahead));
  }

  /** Whether no thread is free or about to be started for a new task. */
  private boolean threadsAreBusy() {
    WorkerSet workers = dispatcher.workers();
    return ready.isPausedByUser()
        || (dispatcher.idleWorkers().count() == 0
            && !isThrottled()
            && workers.sizeWithStarting() == workers.size()
            && workers.size() >= workers.limits().threadsFor(count.runnable() + 1)
            && count.runnable() >= workers.size());
  }

  private boolean isThrottled() {
    return ready.isPaused() && !ready.isPausedByUser();
  }

  private long atPoolsRate(long tasksAhead) {
    synchronized (rate) {
      rate.sample(
          System.nanoTime(),
          count.taken(),
          dispatcher.idleWorkers().sleeps(),
          Math.max(1, dispatcher.workers().size()));
      return rate.expectedWait(tasksAhead);
    }
  }

  private long tasksAhead(@Nullable NumberedTask<?> grouped, int priority) {
    GroupSource source = ready.groups();
    Contention groups = source == null ? NO_GROUPS : source.contentionFor(grouped, priority);
    long waiting = Math.max(0, count.runnable() - count.running());
    long high = ready.sizeOf(ReadyQueue.HIGH);
    long low = ready.sizeOf(ReadyQueue.LOW);
    long normal = Math.max(0, waiting - groups.startable() - high - low);
    long ungrouped = priority == ReadyQueue.HIGH ? high : priority == ReadyQueue.LOW ? low : normal;
    long higher =
        priority == ReadyQueue.HIGH ? 0 : priority == ReadyQueue.LOW ? high + normal : high;
    // Each other group has a turn before the new task, and before each of its own group's tasks.
    long own = grouped == null ? ungrouped : groups.own();
    long others = groups.groups() + (ungrouped > 0 ? 1 : 0) - (own > 0 ? 1 : 0);
    long inTurns = own + (own + 1) * Math.max(0, others);
    return higher + Math.min(groups.higher() + inTurns, ungrouped + groups.startable());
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
