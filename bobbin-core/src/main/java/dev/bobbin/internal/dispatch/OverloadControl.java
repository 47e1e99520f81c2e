package dev.bobbin.internal.dispatch;

import static java.util.Objects.requireNonNull;

import dev.bobbin.internal.support.StackGuard;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Answers what admission, growth and helping ask about {@code maxQueueWait}, the rate limit and
 * full groups, whether or not the pool has any of them.
 */
public final class OverloadControl {
  private final OwnQueueDispatcher dispatcher;
  private final ReadyQueue ready;
  private final TaskCount count;

  /** Set before the first task, if at all. */
  private @Nullable QueueWaitLimit waitLimit;

  /** The submitters of tasks with no group that are blocked for {@code maxQueueWait}, or null. */
  private @Nullable WaitQueue blockedForTime;

  private volatile boolean heldBackThreads;

  OverloadControl(OwnQueueDispatcher dispatcher) {
    this.dispatcher = dispatcher;
    this.ready = dispatcher.readyQueue();
    this.count = dispatcher.taskCount();
  }

  void limitQueueWait(long nanos) {
    waitLimit = new QueueWaitLimit(dispatcher, nanos);
    blockedForTime = new WaitQueue();
  }

  @Nullable WaitQueue blockedForTime() {
    return blockedForTime;
  }

  /** Whether {@code maxQueueWait} lets a task in. */
  boolean startsInTime(Runnable task) {
    int blockedAhead =
        blockedForTime == null || blockedForTime.callerIsFirst() ? 0 : blockedForTime.size();
    // A pool that is too slow counts as full, and a full pool first grows to its maximum.
    return waitLimit == null
        || waitLimit.allows(task, blockedAhead)
        || (needsEveryThread() && dispatcher.startSpareThread());
  }

  /** Whether a task waits for nothing but a thread. */
  public boolean needsEveryThread() {
    return !ready.hidesTasks() && count.runnable() > dispatcher.workers.size();
  }

  /** Whether a task that has just been turned away was so for its group or its wait. */
  public boolean isOverloadedFor(Runnable task) {
    return foundGroupFull(task) || (waitLimit != null && waitLimit.refusedLast());
  }

  /** Says why a task was turned away, if {@link #isOverloadedFor} it. Otherwise returns null. */
  public @Nullable String whyOverloaded(Runnable task) {
    if (foundGroupFull(task)) {
      return requireNonNull(ready.groups()).describeFull((NumberedTask<?>) task);
    }
    return waitLimit != null && waitLimit.refusedLast() ? waitLimit.describeRefusal() : null;
  }

  public boolean foundGroupFull(Runnable task) {
    return dispatcher.asOwn(task) instanceof NumberedTask<?> own && own.foundGroupFull();
  }

  /** Returns how many of the threads that the waiting tasks call for would have a permit to use. */
  long threadsWithAPermit(long threads) {
    RateLimiter limiter = ready.limiter();
    if (limiter == null) {
      return threads;
    }
    // The permits first, so that a task which starts meanwhile is not missed. One thread always
    // stays,
    // as it keeps the JVM alive for the tasks that wait.
    long useful = Math.max(1, limiter.permits() + count.running());
    if (useful < threads) {
      heldBackThreads = true;
    }
    return Math.min(threads, useful);
  }

  /** Returns, once, whether the rate limit has kept a thread from starting. */
  boolean takeHeldBackThreads() {
    boolean held = heldBackThreads;
    if (held) {
      heldBackThreads = false;
    }
    return held;
  }

  /**
   * Takes a rate permit if there is one and {@code claim} succeeds, for a task that starts at once.
   */
  public boolean startIf(BooleanSupplier claim) {
    RateLimiter limiter = ready.limiter();
    if (limiter == null) {
      return claim.getAsBoolean();
    }
    StackGuard.check();
    boolean starts = limiter.reserveIf(claim);
    if (starts) {
      limiter.started();
    }
    return starts;
  }

  /** Like {@link #startIf}, for a claim that takes the lock of a key, or throws. */
  public boolean startAfter(Runnable claim) {
    RateLimiter limiter = ready.limiter();
    if (limiter == null) {
      claim.run();
      return true;
    }
    StackGuard.check();
    if (!limiter.reserveIf(() -> true)) {
      return false;
    }
    try {
      claim.run();
    } catch (Throwable refused) {
      limiter.refund();
      throw refused;
    }
    limiter.started();
    return true;
  }

  /** Returns the time until the rate limit lets a task start. */
  public long nanosUntilPermit() {
    RateLimiter limiter = ready.limiter();
    return limiter == null ? 0 : limiter.nanosUntilPermit(0);
  }

  /** Returns the rate limit if tasks must wait for it now, or else null. */
  public @Nullable RateLimiter exhaustedLimit() {
    RateLimiter limiter = ready.limiter();
    return limiter != null && limiter.permits() == 0 ? limiter : null;
  }
}
