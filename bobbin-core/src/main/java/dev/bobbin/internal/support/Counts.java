package dev.bobbin.internal.support;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** What became of the tasks that did not simply succeed. Raising a count needs no heap. */
public final class Counts {
  public final AtomicLong failed = new AtomicLong();
  public final AtomicLong refused = new AtomicLong();
  public final AtomicLong dropped = new AtomicLong();
  public final AtomicLong cancelled = new AtomicLong();
  public final AtomicLong timedOut = new AtomicLong();

  public final RecentTrouble recent;

  /** Takes the count of the tasks that have completed. */
  public Counts(LongSupplier completed) {
    recent = new RecentTrouble(completed);
  }
}
