package dev.bobbin.internal.lifecycle;

import java.lang.ref.Cleaner;
import java.lang.ref.WeakReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Shuts down a pool that nobody can reach any more, so that it finishes its tasks and ends. */
public final class AbandonedPools {
  private static @Nullable Cleaner cleaner;

  private AbandonedPools() {}

  /**
   * The parts must not refer to the pool, or that would never be collected. Its workers keep them.
   */
  public static <P> void shutDownOnceUnreachable(Object pool, P parts, Consumer<P> shutDown) {
    // Held weakly: a task that refers to the pool would otherwise keep it reachable from the
    // cleaner, even after it has terminated.
    WeakReference<P> weak = new WeakReference<>(parts);
    cleaner()
        .register(
            pool,
            () -> {
              P alive = weak.get();
              if (alive != null) {
                shutDown.accept(alive);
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
