package dev.bobbin.internal.workers;

import org.jspecify.annotations.Nullable;

/** The methods of a pool that its subclasses override. */
public interface Hooks {
  void beforeExecute(Thread thread, Runnable task);

  void afterExecute(Runnable task, @Nullable Throwable failure);

  void terminated();
}
