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

  OverloadControl(OwnQueueDispatcher dispatcher) {
    this.dispatcher = dispatcher;
    this.ready = dispatcher.readyQueue();
    this.count = dispatcher.taskCount();
  }

  void limitQueueWait(long nanos) {
    waitLimit = new QueueWaitLimit(dispatcher, nanos);
  }

  /** Whether {@code maxQueueWait} lets a task in. */
  boolean startsInTime(Runnable task, int blockedAhead) {
    // A pool that is too slow counts as full, and a full pool first grows to its maximum.
    return waitLimit == null
        || waitLimit.allows(task, blockedAhead)
        || (needsEveryThread() && dispatcher.startSpareThread());
  }

  /** Whether a task waits for nothing but a thread. */
  public boolean needsEveryThread() {
    return !ready.isPaused() && count.runnable() > dispatcher.workers.size();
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

  private boolean foundGroupFull(Runnable task) {
    return dispatcher.asOwn(task) instanceof NumberedTask<?> own && own.foundGroupFull();
  }

  /**
   * Returns how many tasks need a thread, less those that wait for a permit. One keeps a thread.
   */
  long permitted() {
    long runnable = count.runnable();
    RateLimiter limiter = ready.limiter();
    // The permits first, so that a task which starts meanwhile is not missed.
    return limiter == null
        ? runnable
        : Math.min(runnable, Math.max(1, limiter.permits() + count.running()));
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
