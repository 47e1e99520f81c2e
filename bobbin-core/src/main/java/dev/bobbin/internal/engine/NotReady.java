package dev.bobbin.internal.engine;

import dev.bobbin.internal.support.PaddedLong;

/**
 * Counts the tasks that are accepted but may not start yet. They use capacity, and no thread.
 *
 * <p>A task is added after it is appended, and taken off before it is removed. So the count never
 * hides a task that does need a thread.
 */
public final class NotReady {
  private final PaddedLong added = new PaddedLong();
  private final PaddedLong takenOff = new PaddedLong();

  /** A past value of {@link #takenOff}, which keeps submitters off a line that workers write. */
  private final PaddedLong takenOffHint = new PaddedLong();

  NotReady() {}

  /** While tasks come and go, it errs low. */
  public long count() {
    return Math.max(0, added() - takenOff());
  }

  long added() {
    return added.get();
  }

  long takenOff() {
    return takenOff.get();
  }

  public boolean isBelow(long most) {
    return isBelow(added.get(), most);
  }

  /** Returns false if there are that many already. */
  public boolean tryAdd(long most) {
    long before;
    do {
      before = added.get();
      if (!isBelow(before, most)) {
        return false;
      }
    } while (!added.compareAndSet(before, before + 1));
    return true;
  }

  public void takeOff() {
    takenOff.addAndGet(1);
  }

  private boolean isBelow(long everAdded, long most) {
    if (everAdded - takenOffHint.get() < most) {
      return true;
    }
    long gone = takenOff.get();
    takenOffHint.setOpaque(gone);
    return everAdded - gone < most;
  }
}
