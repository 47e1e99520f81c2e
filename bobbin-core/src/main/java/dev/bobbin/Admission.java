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
      throw booked(task, refusal);
    }
  }

  void reject(Runnable task) {
    RejectedExecutionHandler policy = handler;
    if (policy instanceof Overflow overflow && !overflow.runsInCaller()) {
      try {
        overflow.rejectedExecution(task, pool);
      } catch (RejectedExecutionException refusal) {
        throw booked(task, refusal);
      }
    } else if (!JdkPolicies.standIn(policy, task, engine, pool.overflows)) {
      engine.tellRefused(task);
      policy.rejectedExecution(policy instanceof Overflow ? task : Futures.asSubmitted(task), pool);
    }
  }

  RejectedExecutionException booked(Runnable task, RejectedExecutionException refusal) {
    engine.tellRefused(task);
    return refusal;
  }
}
