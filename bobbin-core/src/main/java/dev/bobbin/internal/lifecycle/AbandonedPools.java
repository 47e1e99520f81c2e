package dev.bobbin.internal.lifecycle;

import dev.bobbin.internal.dispatch.Dispatcher;
import java.lang.ref.Cleaner;
import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/** Shuts down a pool that nobody can reach any more, so that it finishes its tasks and ends. */
public final class AbandonedPools {
  private static @Nullable Cleaner cleaner;

  private AbandonedPools() {}

  /** The dispatcher must not refer to the pool, or that would never be collected. */
  public static void shutDownOnceUnreachable(Object pool, Dispatcher dispatcher) {
    // Held weakly: a task that refers to the pool would otherwise keep it reachable from the
    // cleaner, even after it has terminated.
    WeakReference<Dispatcher> weak = new WeakReference<>(dispatcher);
    cleaner()
        .register(
            pool,
            () -> {
              Dispatcher alive = weak.get();
              if (alive != null) {
                alive.shutdown();
              }
            });
  }

  // Not a static initializer: one that could not start the thread would fail for good.
  private static synchronized Cleaner cleaner() {
    if (cleaner == null) {
      cleaner = Cleaner.create();
    }
    return cleaner;
  }
}
