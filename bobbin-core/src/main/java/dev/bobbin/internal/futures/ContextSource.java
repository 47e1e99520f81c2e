package dev.bobbin.internal.futures;

import java.util.function.Supplier;

/**
 * Captures a context on the calling thread. It is the public {@code TaskContext}, seen from below.
 */
public interface ContextSource {
  /** Returns what restores the context, which in turn returns what undoes that. */
  Supplier<? extends AutoCloseable> capture();

  /** Returns both as one. The second is restored inside the first. */
  default ContextSource around(ContextSource inner) {
    return () -> {
      Supplier<? extends AutoCloseable> first = capture();
      Supplier<? extends AutoCloseable> second = inner.capture();
      return () -> restore(first, second);
    };
  }

  @SuppressWarnings("try") // The resources are only closed.
  private static AutoCloseable restore(
      Supplier<? extends AutoCloseable> first, Supplier<? extends AutoCloseable> second) {
    AutoCloseable undoFirst = first.get();
    try {
      AutoCloseable undoSecond = second.get();
      return () -> {
        try (undoFirst;
            undoSecond) {
          // Each is closed even if the other throws.
        }
      };
    } catch (RuntimeException | Error failure) {
      undo(undoFirst, failure);
      throw failure;
    }
  }

  private static void undo(AutoCloseable restored, Throwable failure) {
    try {
      restored.close();
    } catch (Exception alsoFailed) {
      failure.addSuppressed(alsoFailed);
    }
  }
}
