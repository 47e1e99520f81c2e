package dev.bobbin.internal.support;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A count that many threads raise. The busiest of them each borrow a cell, which they raise with a
 * plain store where the rest need an atomic add. The cells are few, so reading the count is cheap
 * however many threads there are.
 */
public final class StripedCounter {
  /** Bounds the cache lines that {@link #sum} reads. */
  private static final int CELLS = 16;

  /** So a cell goes to a thread that adds often, and a thread with none rarely looks for one. */
  private static final int ADDS_BETWEEN_CLAIMS = 64;

  private final PaddedLong shared = new PaddedLong();

  /** Made as they are needed, and never dropped. */
  private volatile Cell[] cells = {};

  /** Returns a value that the count had during the call. It never falls. */
  public long sum() {
    long sum = shared.get();
    for (Cell cell : cells) {
      sum += cell.count.get();
    }
    return sum;
  }

  private static final class Cell {
    final AtomicBoolean borrowed = new AtomicBoolean(true);
    final PaddedLong count = new PaddedLong();
  }

  /** One thread's way of raising the count. */
  public final class Writer {
    private @Nullable Cell cell;

    /** Adds one. This is no fence: later reads by this thread may come first. */
    public void increment() {
      if (cell != null) {
        cell.count.setOpaque(cell.count.get() + 1);
      } else if (shared.addAndGet(1) % ADDS_BETWEEN_CLAIMS == 0) {
        borrowCell();
      }
    }

    /** Call this before a long wait, so that another thread can have the cell. */
    public void returnCell() {
      if (cell != null) {
        // Pairs with borrowCell(): the next borrower goes on from this thread's last store.
        cell.borrowed.set(false);
        cell = null;
      }
    }

    private void borrowCell() {
      Cell[] all = cells;
      for (Cell each : all) {
        if (!each.borrowed.get() && each.borrowed.compareAndSet(false, true)) {
          cell = each;
          return;
        }
      }
      if (all.length < CELLS) {
        cell = addCell();
      }
    }
  }

  /** Returns a new cell, which is borrowed, or null. */
  private synchronized @Nullable Cell addCell() {
    if (cells.length == CELLS) {
      return null;
    }
    try {
      Cell added = new Cell();
      Cell[] more = Arrays.copyOf(cells, cells.length + 1);
      more[cells.length] = added;
      cells = more;
      return added;
    } catch (OutOfMemoryError heapFull) {
      // The shared count still works.
      return null;
    }
  }
}
