package dev.bobbin.internal.admission;

import dev.bobbin.internal.dispatch.Dispatcher;
import dev.bobbin.internal.dispatch.PoolTask;
import dev.bobbin.internal.futures.Futures;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Gives a task to the dispatcher, or else to the overflow policy, and counts each refusal once. */
public final class Admission {
  private final Dispatcher dispatcher;
  private final Overflows overflows;
  private volatile Handler handler = new Handler(new ThreadPoolExecutor.AbortPolicy(), null);

  /** Set before the first task. */
  private BooleanSupplier purge = () -> false;

  /** Set before the first task, in a pool that has {@code groupBy}. */
  private @Nullable UnaryOperator<Runnable> grouper;

  /** The policy is null unless the handler is one of Bobbin's. */
  private record Handler(RejectedExecutionHandler given, @Nullable OverflowPolicy policy) {}

  public Admission(Dispatcher dispatcher, Overflows overflows) {
    this.dispatcher = dispatcher;
    this.overflows = overflows;
  }

  public RejectedExecutionHandler handler() {
    return handler.given;
  }

  public void setHandler(RejectedExecutionHandler given, @Nullable OverflowPolicy policy) {
    handler = new Handler(given, policy);
  }

  /** For tasks that keep their places when cancelled. It returns whether it may have freed any. */
  public void purgeWhenFull(BooleanSupplier purgeCancelled) {
    purge = purgeCancelled;
  }

  public void groupWith(UnaryOperator<Runnable> giveGroup) {
    grouper = giveGroup;
  }

  /** Returns what to queue for a task that the calling thread submits. */
  public Runnable grouped(Runnable task) {
    return grouper == null ? task : grouper.apply(task);
  }

  /** The pool is what a handler is given. It is not kept, so that it can be collected. */
  public void admit(Runnable submitted, ThreadPoolExecutor pool) {
    Runnable task = grouped(submitted);
    if (!offer(task) && !(purge.getAsBoolean() && offer(task))) {
      reject(task, pool);
    }
  }

  /**
   * Returns false, without asking the policy, if the pool is full or shut down. Call {@link
   * #grouped} first.
   */
  public boolean offer(Runnable task) {
    try {
      return dispatcher.offer(task);
    } catch (RejectedExecutionException refusal) {
      refuse(task, refusal);
      return true;
    }
  }

  /** Accepts a task for later, by a step that returns false if the pool is shut down. */
  public void admitForLater(Runnable task, BooleanSupplier schedule, ThreadPoolExecutor pool) {
    boolean accepted;
    try {
      accepted = schedule.getAsBoolean();
    } catch (RejectedExecutionException refusal) {
      dispatcher.noteRefused(task);
      throw refusal;
    }
    if (dispatcher.noteAccepted(task, accepted)) {
      return;
    }
    // During a stop a worker may submit, but not for later. A policy would take the pool to be
    // full.
    if (!dispatcher.workers().refusesCaller()) {
      dispatcher.noteRefused(task);
      throw dispatcher.shutDownRefusal();
    }
    reject(task, pool);
  }

  public void reject(Runnable task, ThreadPoolExecutor pool) {
    Handler current = handler;
    if (current.policy == null && overflows.standInForJdkPolicy(current.given, task)) {
      return;
    }
    boolean leavesItToTheCaller = current.policy == null || current.policy.runsInCaller();
    if (leavesItToTheCaller && !(task instanceof PoolTask<?> own && own.hasTimeout())) {
      noteLeft(current, task);
      ask(current, task, pool);
      return;
    }
    // Only the policy's answer shows whether the task is refused.
    try {
      ask(current, task, pool);
    } catch (RejectedExecutionException refusal) {
      refuse(task, refusal);
      return;
    }
    if (leavesItToTheCaller) {
      noteLeft(current, task);
    }
  }

  private void noteLeft(Handler current, Runnable task) {
    if (current.policy == null) {
      dispatcher.noteRefused(task);
    } else {
      dispatcher.noteRunInCaller(task);
    }
  }

  private void ask(Handler current, Runnable task, ThreadPoolExecutor pool) {
    if (current.policy == null) {
      current.given.rejectedExecution(Futures.asSubmitted(task), pool);
    } else {
      overflows.apply(current.policy, task);
    }
  }

  /** Throws the refusal, unless the task's timeout came first: then that is its one fate. */
  private void refuse(Runnable task, RejectedExecutionException refusal) {
    if (task instanceof PoolTask<?> own && !own.cancelTimeout()) {
      dispatcher.noteAccepted(task, /* accepted= */ true);
      return;
    }
    dispatcher.noteRefused(task);
    throw refusal;
  }
}
