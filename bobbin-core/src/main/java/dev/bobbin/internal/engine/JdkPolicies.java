package dev.bobbin.internal.engine;

import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadPoolExecutor;

/**
 * Stands in for the JDK's policies that drop tasks, so that the futures they drop are cancelled.
 * They are known by exact class, since a subclass may do anything with the task.
 */
public final class JdkPolicies {
  private JdkPolicies() {}

  /** Returns false, having done nothing, if the handler itself should be called. */
  public static boolean standIn(
      RejectedExecutionHandler handler, Runnable task, Engine engine, Overflows overflows) {
    Class<?> policy = handler.getClass();
    if (policy == ThreadPoolExecutor.DiscardPolicy.class) {
      engine.drop(task);
    } else if (policy == ThreadPoolExecutor.DiscardOldestPolicy.class) {
      // With nothing queued, the new task is itself the oldest.
      if (!engine.offerInPlaceOfOldest(task, /* spareStages= */ false)) {
        engine.drop(task);
      }
    } else if (policy == ThreadPoolExecutor.CallerRunsPolicy.class) {
      if (engine.crew.refusesCaller()) {
        engine.drop(task);
      } else {
        engine.tellRefused(task);
        overflows.runInCaller(task);
      }
    } else {
      return false;
    }
    return true;
  }
}
