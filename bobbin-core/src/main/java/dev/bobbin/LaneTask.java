package dev.bobbin;

import dev.bobbin.internal.control.Controls;
import dev.bobbin.internal.control.LaneFuture;
import dev.bobbin.internal.engine.Lane;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** A task with only a priority, or one that a waiting worker may run. */
final class LaneTask<T extends @Nullable Object> extends LaneFuture<T> implements TaskFace<T> {
  LaneTask(Controls controls, Lane lane, Callable<T> body) {
    super(controls, lane, body);
  }

  @Override
  public String toString() {
    return TaskFace.describe(this);
  }
}
