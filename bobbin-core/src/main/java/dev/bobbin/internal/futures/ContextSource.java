package dev.bobbin.internal.futures;

import java.util.function.Supplier;

/**
 * Captures a context on the calling thread. It mirrors the public {@code TaskContext}, which this
 * package must not import.
 */
public interface ContextSource {
  /** Returns a supplier that restores the captured context. Closing its result undoes that. */
  Supplier<? extends AutoCloseable> capture();

  /** Combines two sources. {@code inner} is restored after this one, and undone before it. */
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
