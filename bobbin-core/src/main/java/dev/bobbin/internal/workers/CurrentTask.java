package dev.bobbin.internal.workers;

import dev.bobbin.internal.support.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Shows other threads which task a worker is running. The cell is replaced now and then, to keep it
 * in the young generation: G1 fences every store of a reference into an old object.
 */
final class CurrentTask {
  private static final int TASKS_PER_CELL = 4_096;

  private static final VarHandle TASK = Cell.handle();

  private Cell cell = new Cell();
  private volatile Cell shown = cell;

  void set(Runnable task) {
    Cell now = cell;
    if (++now.uses == TASKS_PER_CELL) {
      try {
        now = new Cell();
        cell = now;
        shown = now;
      } catch (OutOfMemoryError heapFull) {
        now.uses = 0;
      }
    }
    TASK.setOpaque(now, task);
  }

  /** A plain store, which the worker's next atomic write publishes. It is cheaper in cold code. */
  void clear() {
    cell.task = null;
  }

  @Nullable Runnable get() {
    return (Runnable) TASK.getOpaque(shown);
  }

  private static final class Cell {
    @SuppressWarnings("UnusedVariable") // Used through TASK.
    @Nullable Runnable task;

    int uses;

    static VarHandle handle() {
      return Handles.field(MethodHandles.lookup(), "task", Runnable.class);
    }
  }
}
