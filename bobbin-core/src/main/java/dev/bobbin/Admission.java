package dev.bobbin;

import static java.util.Objects.requireNonNull;

import dev.bobbin.internal.engine.Engine;
import dev.bobbin.internal.engine.JdkPolicies;
import dev.bobbin.internal.futures.Futures;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;

/** Gives a task to the engine, or else to the overflow policy, and books each refusal once. */
final class Admission {
  private final ThreadPool pool;
  private final Engine engine;
  private volatile RejectedExecutionHandler handler;

  Admission(ThreadPool pool, Engine engine, RejectedExecutionHandler handler) {
    this.pool = pool;
    this.engine = engine;
    this.handler = checked(handler);
  }

  RejectedExecutionHandler handler() {
    return handler;
  }

  void setHandler(RejectedExecutionHandler handler) {
    this.handler = checked(handler);
  }

  private RejectedExecutionHandler checked(RejectedExecutionHandler policy) {
    if (requireNonNull(policy, "handler is null") instanceof Overflow overflow) {
      overflow.checkSuits(pool);
    }
    return policy;
  }

  void admit(Runnable task) {
    if (!offer(task)) {
      reject(task);
    }
  }

  /** Returns false, without asking the policy, if the pool is full or shut down. */
  boolean offer(Runnable task) {
    try {
      return engine.offer(task);
    } catch (RejectedExecutionException refusal) {
      refuse(task, refusal);
      return true;
    }
  }

  void reject(Runnable task) {
    RejectedExecutionHandler policy = handler;
    if (JdkPolicies.standIn(policy, task, engine, pool.overflows)) {
      return;
    }
    boolean leavesItToTheCaller = !(policy instanceof Overflow overflow) || overflow.runsInCaller();
    Runnable shown = policy instanceof Overflow ? task : Futures.asSubmitted(task);
    if (leavesItToTheCaller && !(task instanceof ControlledTask<?> timed && timed.hasTimeout())) {
      engine.tellRefused(task);
      policy.rejectedExecution(shown, pool);
      return;
    }
    // Only the policy's answer shows whether the task is refused.
    try {
      policy.rejectedExecution(shown, pool);
    } catch (RejectedExecutionException refusal) {
      refuse(task, refusal);
      return;
    }
    if (leavesItToTheCaller) {
      engine.tellRefused(task);
    }
  }

  /** Throws the refusal, unless the task's timeout came first: then that is its one fate. */
  private void refuse(Runnable task, RejectedExecutionException refusal) {
    if (task instanceof ControlledTask<?> timed && !timed.stopClock()) {
      engine.booked(task, /* accepted= */ true);
      return;
    }
    engine.tellRefused(task);
    throw refusal;
  }
}
