package dev.bobbin;

import dev.bobbin.internal.control.ControlledFuture;
import dev.bobbin.internal.control.Controls;
import dev.bobbin.internal.control.Rules;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** A task with a key, a timeout or retries. */
final class ControlledTask<T extends @Nullable Object> extends ControlledFuture<T>
    implements TaskFace<T> {
  ControlledTask(Controls controls, Rules rules, @Nullable Object key, Callable<T> body) {
    super(controls, rules, key, body);
  }

  @Override
  public String toString() {
    return TaskFace.describe(this);
  }
}
