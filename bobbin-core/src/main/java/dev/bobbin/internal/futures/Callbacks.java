package dev.bobbin.internal.futures;

import dev.bobbin.internal.support.Reporter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Calls the completion callbacks of one pool's futures. */
public final class Callbacks {
  @SuppressWarnings("ThreadLocalUsage") // For one pool: another's callbacks are not put off.
  private final ThreadLocal<@Nullable List<Runnable>> deferred = new ThreadLocal<>();

  private final Reporter reporter;

  /** Spares other threads the thread-local. Only a thread that has set it depends on it. */
  private boolean hasDeferred;

  Callbacks(Reporter reporter) {
    this.reporter = reporter;
  }

  /** Never throws. */
  public void call(Runnable callback) {
    try {
      List<Runnable> later = hasDeferred ? deferred.get() : null;
      if (later == null) {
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
    deferred.set(later);
    try {
      action.run();
    } finally {
      deferred.remove();
    }
    return later;
  }
}
