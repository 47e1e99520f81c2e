package dev.bobbin.internal.support;

import java.util.concurrent.atomic.AtomicLong;

/** What became of the tasks that did not simply succeed. Raising a count needs no heap. */
public final class Counts {
  public final AtomicLong failed = new AtomicLong();
  public final AtomicLong refused = new AtomicLong();
  public final AtomicLong dropped = new AtomicLong();
  public final AtomicLong cancelled = new AtomicLong();
  public final AtomicLong timedOut = new AtomicLong();
}
