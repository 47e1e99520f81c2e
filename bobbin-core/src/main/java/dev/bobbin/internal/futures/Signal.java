package dev.bobbin.internal.futures;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A future that never runs, and stands for a wait on something other than one task. A worker that
 * waits for it helps, grows its pool or learns of a deadlock, as it would in {@code get}.
 */
public final class Signal extends TaskFuture<@Nullable Void> {
  private final Supplier<? extends @Nullable Runnable> awaited;

  /** The supplier names a task that has to make progress for the wait to end. */
  public Signal(FutureScope scope, Supplier<? extends @Nullable Runnable> awaited) {
    super(scope);
    this.awaited = awaited;
  }

  /** Ends the wait. */
  public void fire() {
    drop(null);
  }

  @Override
  protected boolean isCounted() {
    return false;
  }

  @Override
  public Runnable carried() {
    Runnable task = isDone() ? null : awaited.get();
    return task == null ? this : task;
  }
}
