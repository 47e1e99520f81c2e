package dev.bobbin;

import dev.bobbin.internal.control.ControlledFuture;
import dev.bobbin.internal.control.Controls;
import dev.bobbin.internal.control.Rules;
import dev.bobbin.internal.futures.Outcomes;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Gives a {@link ControlledFuture} the same public face as a {@link PoolTask}. */
final class ControlledTask<T extends @Nullable Object> extends ControlledFuture<T>
    implements Task<T> {
  ControlledTask(Controls controls, Rules rules, Callable<T> body) {
    super(controls, rules, body);
  }

  @Override
  public Status status() {
    return PoolTask.statusOf(this);
  }

  @Override
  public Task<T> onComplete(BiConsumer<? super @Nullable T, ? super @Nullable Throwable> callback) {
    Outcomes.tell(this, callback);
    return this;
  }

  @Override
  public CompletableFuture<T> toCompletableFuture() {
    return Outcomes.mirror(this);
  }

  @Override
  public String toString() {
    return PoolTask.describe(this);
  }
}
