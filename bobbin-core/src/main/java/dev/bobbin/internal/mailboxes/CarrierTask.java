package dev.bobbin.internal.mailboxes;

import dev.bobbin.internal.dispatch.ReadyQueue;
import dev.bobbin.internal.futures.Futures;
import org.jspecify.annotations.Nullable;

/**
 * Gives a key or a group to a task that came as a plain {@code Runnable}. Nobody holds its future.
 */
public final class CarrierTask extends GroupedTask<@Nullable Void> {
  private final Runnable body;
  private final boolean isHidden;

  /** It is hidden from users if it only carries the group that the pool's {@code groupBy} chose. */
  public CarrierTask(
      KeyScope scope,
      Runnable body,
      @Nullable Object key,
      @Nullable Object group,
      boolean isHidden) {
    super(scope, body, null, ReadyQueue.NORMAL, key, /* haltsKey= */ false, group);
    this.body = body;
    this.isHidden = isHidden;
    mayBeDropped = group == null || Futures.isDroppable(body);
    standInFor(body);
  }

  @Override
  public Runnable shown() {
    return isHidden ? body : this;
  }

  @Override
  public Runnable carried() {
    return isHidden ? Futures.innermost(body) : body;
  }

  @Override
  public boolean isDroppable() {
    return Futures.isDroppable(body);
  }

  @Override
  protected void failed() {
    if (isHidden && number() == NONE) {
      // Its submitter is running it, and gets what it throws, as in a pool with no groups.
      CarrierTask.<RuntimeException>rethrow(readFailure());
    }
    reportFailure();
  }

  @SuppressWarnings("unchecked")
  private static <E extends Throwable> void rethrow(Throwable failure) throws E {
    throw (E) failure;
  }

  /** The body may be the future that somebody does wait on. */
  @Override
  protected void beforeRemoval() {
    super.beforeRemoval();
    Futures.drop(body, pool().reporter);
    pool().dispatcher().warnIfStage(body);
  }
}
