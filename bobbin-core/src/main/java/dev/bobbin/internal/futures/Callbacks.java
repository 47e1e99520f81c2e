package dev.bobbin.internal.futures;

import dev.bobbin.internal.support.Reporter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Calls the completion callbacks of one pool's futures. */
public final class Callbacks {
  @SuppressWarnings("ThreadLocalUsage") // Per pool: other pools' callbacks are not deferred.
  private final ThreadLocal<@Nullable List<Runnable>> deferred = new ThreadLocal<>();

  private final Reporter reporter;

  /**
   * Saves the thread-local lookup until {@link #defer} is first used. Not volatile, as only a
   * thread that has set it needs to see it.
   */
  private boolean hasDeferred;

  /** A callback that runs no user code, and so is never deferred. */
  public interface Quick extends Runnable {}

  Callbacks(Reporter reporter) {
    this.reporter = reporter;
  }

  /** Runs the callback, or collects it if this thread is in {@link #defer}. Never throws. */
  public void call(Runnable callback) {
    try {
      List<Runnable> later = hasDeferred ? deferred.get() : null;
      if (later == null || callback instanceof Quick) {
        callback.run();
      } else {
        later.add(callback);
      }
    } catch (Throwable failure) {
      reporter.warn("ran a completion callback that threw", failure);
    }
  }

  /** Runs an action, and returns the callbacks that it would have called, in order. */
  public List<Runnable> defer(Runnable action) {
    List<Runnable> later = new ArrayList<>();
    hasDeferred = true;
    List<Runnable> outer = deferred.get();
    deferred.set(later);
    try {
      action.run();
    } finally {
      if (outer == null) {
        deferred.remove();
      } else {
        deferred.set(outer);
      }
    }
    return later;
  }
}
