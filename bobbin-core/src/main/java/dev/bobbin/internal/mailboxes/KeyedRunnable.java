package dev.bobbin.internal.mailboxes;

import dev.bobbin.internal.dispatch.ReadyQueue;
import dev.bobbin.internal.futures.Futures;
import org.jspecify.annotations.Nullable;

/** Carries a task that was given to {@code executorForKey}, and whose future nobody holds. */
public final class KeyedRunnable extends KeyedTask<@Nullable Void> {
  private final Runnable body;

  public KeyedRunnable(KeyScope scope, Runnable body, Object key) {
    super(scope, body, null, ReadyQueue.NORMAL, key, /* haltsKey= */ false);
    this.body = body;
  }

  @Override
  public Runnable carried() {
    return body;
  }

  @Override
  public boolean isDroppable() {
    return Futures.isDroppable(body);
  }

  @Override
  protected void failed() {
    reportFailure();
  }

  /** The body may be the future that somebody does wait on. */
  @Override
  protected void beforeRemoval() {
    super.beforeRemoval();
    Futures.drop(body, pool().reporter);
    pool().dispatcher().warnIfStage(body);
  }
}
