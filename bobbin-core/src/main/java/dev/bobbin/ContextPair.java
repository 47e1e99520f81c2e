package dev.bobbin;

import static java.util.Objects.requireNonNull;

/** Two contexts as one. The second is restored inside the first. */
record ContextPair(TaskContext outer, TaskContext inner) implements TaskContext {
  static Snapshot capture(TaskContext context) {
    return requireNonNull(context.capture(), "capture() returned null");
  }

  @Override
  public Snapshot capture() {
    Snapshot first = capture(outer);
    Snapshot second = capture(inner);
    return () -> restore(first, second);
  }

  @SuppressWarnings("try") // The resources are only closed.
  private static AutoCloseable restore(Snapshot first, Snapshot second) {
    AutoCloseable undoFirst = first.restore();
    try {
      AutoCloseable undoSecond = second.restore();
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
