package dev.bobbin.spring;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A decorated task that is still a future, so that a pool which drops it can cancel it. */
class DecoratedFuture<V extends @Nullable Object> implements RunnableFuture<V> {
  private final Future<V> future;
  private final Runnable decorated;

  DecoratedFuture(Future<V> future, Runnable decorated) {
    this.future = future;
    this.decorated = decorated;
  }

  @Override
  public void run() {
    decorated.run();
  }

  @Override
  public boolean cancel(boolean interrupt) {
    return future.cancel(interrupt);
  }

  @Override
  public boolean isCancelled() {
    return future.isCancelled();
  }

  @Override
  public boolean isDone() {
    return future.isDone();
  }

  @Override
  public V get() throws InterruptedException, ExecutionException {
    return future.get();
  }

  @Override
  public V get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    return future.get(timeout, unit);
  }

  @Override
  public String toString() {
    return future.toString();
  }
}
