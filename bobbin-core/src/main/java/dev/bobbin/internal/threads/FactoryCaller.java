package dev.bobbin.internal.threads;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * Calls a user's thread factory so that it does not matter which of Bobbin's threads needs the
 * worker. A new thread inherits from the factory's caller: under {@code Thread::new}, a worker that
 * the timer thread asked for would be a daemon, and the JVM could exit in the middle of its task.
 */
public final class FactoryCaller {
  /** The last of the application's threads to start a worker, or else the pool's creator. */
  private volatile ThreadOrigin application = new ThreadOrigin();

  /** Returns what the factory returns, and passes on what it throws. */
  public @Nullable Thread newThread(ThreadFactory factory, Runnable body, boolean callerIsWorker)
      throws Throwable {
    Thread caller = Thread.currentThread();
    if (factory instanceof PoolThreadFactory) {
      return factory.newThread(body);
    }
    if (callerIsWorker) {
      return callLikeTheApplication(factory, body);
    }
    if (caller instanceof PoolThread && caller.isDaemon()) {
      return callOnAnotherThread(factory, body);
    }
    application = new ThreadOrigin();
    return factory.newThread(body);
  }

  /**
   * Calls the factory with the application's class loader and priority, which a task may have
   * changed on this thread. It cannot have changed the group or the daemon status.
   */
  private @Nullable Thread callLikeTheApplication(ThreadFactory factory, Runnable body) {
    Thread caller = Thread.currentThread();
    ClassLoader loader = caller.getContextClassLoader();
    int priority = caller.getPriority();
    ThreadOrigin model = application;
    try {
      PoolThread.useLoader(model.loader());
      caller.setPriority(model.priority());
      return factory.newThread(body);
    } finally {
      PoolThread.useLoader(loader);
      caller.setPriority(priority);
    }
  }

  private @Nullable Thread callOnAnotherThread(ThreadFactory factory, Runnable body)
      throws Throwable {
    ThreadOrigin model = application;
    try {
      return CompletableFuture.supplyAsync(
              () -> callLikeTheApplication(factory, body),
              call -> new PoolThread(model, call, "bobbin-starter", model.isDaemon()).start())
          .join();
    } catch (CompletionException thrown) {
      throw thrown.getCause() == null ? thrown : thrown.getCause();
    }
  }
}
