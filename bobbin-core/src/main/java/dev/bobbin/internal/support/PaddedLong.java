package dev.bobbin.internal.support;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * A counter on a cache line of its own, so that writing it slows no reader of its neighbours. It is
 * a field, as a cell of an array costs two more cache misses in cold code ({@code sparse}).
 */
public final class PaddedLong extends Padding {
  private static final VarHandle VALUE = Handles.field(MethodHandles.lookup(), "value", long.class);

  private volatile long value;

  long after0;
  long after1;
  long after2;
  long after3;
  long after4;
  long after5;
  long after6;
  long after7;
  long after8;
  long after9;
  long after10;
  long after11;
  long after12;
  long after13;
  long after14;

  public long get() {
    return value;
  }

  public void set(long next) {
    value = next;
  }

  public boolean compareAndSet(long expected, long next) {
    return VALUE.compareAndSet(this, expected, next);
  }

  public long addAndGet(long delta) {
    return (long) VALUE.getAndAdd(this, delta) + delta;
  }

  /** Writes with no ordering, for a value that has one writer or is right however stale it is. */
  public void setOpaque(long next) {
    VALUE.setOpaque(this, next);
  }
}
