package dev.bobbin.internal.support;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** A counter on a cache line of its own, so that writing it slows no reader of its neighbours. */
public final class PaddedLong {
  private static final VarHandle CELLS = MethodHandles.arrayElementVarHandle(long[].class);

  /** Longs on each side: 128 bytes, as some processors fetch 64-byte lines in pairs. */
  private static final int PADDING = 16;

  private final long[] cells = new long[2 * PADDING];

  public long get() {
    return (long) CELLS.getVolatile(cells, PADDING);
  }

  public void set(long value) {
    CELLS.setVolatile(cells, PADDING, value);
  }

  public boolean compareAndSet(long expected, long value) {
    return CELLS.compareAndSet(cells, PADDING, expected, value);
  }

  public long addAndGet(long delta) {
    return (long) CELLS.getAndAdd(cells, PADDING, delta) + delta;
  }

  /** Reads with no ordering, for a value that has one writer or is right however stale it is. */
  public long getOpaque() {
    return (long) CELLS.getOpaque(cells, PADDING);
  }

  public void setOpaque(long value) {
    CELLS.setOpaque(cells, PADDING, value);
  }
}
