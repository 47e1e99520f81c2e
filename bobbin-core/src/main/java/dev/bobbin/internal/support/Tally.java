package dev.bobbin.internal.support;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A count that many threads raise. The busiest of them each borrow a lane, which they raise with a
 * plain store where the rest need an atomic add. The lanes are few, so reading the count is cheap
 * however many threads there are.
 */
public final class Tally {
  /** Bounds the cache lines that {@link #sum} reads. */
  private static final int LANES = 16;

  /** So a lane goes to a thread that adds often, and a thread with none rarely looks for one. */
  private static final int ADDS_BETWEEN_CLAIMS = 64;

  private final PaddedLong shared = new PaddedLong();
  private final Lane[] lanes = new Lane[LANES];

  public Tally() {
    Arrays.setAll(lanes, unused -> new Lane());
  }

  /** Returns a value that the count had during the call. It never falls. */
  public long sum() {
    long sum = shared.get();
    for (Lane lane : lanes) {
      sum += lane.count.get();
    }
    return sum;
  }

  private static final class Lane {
    final AtomicBoolean borrowed = new AtomicBoolean();
    final PaddedLong count = new PaddedLong();
  }

  /** One thread's way of raising the count. */
  public final class Hand {
    private @Nullable Lane lane;

    /** Adds one. This is no fence: later reads by this thread may come first. */
    public void increment() {
      if (lane != null) {
        lane.count.setOpaque(lane.count.getOpaque() + 1);
      } else if (shared.addAndGet(1) % ADDS_BETWEEN_CLAIMS == 0) {
        borrowLane();
      }
    }

    /** Call this before a long wait, so that another thread can have the lane. */
    public void returnLane() {
      if (lane != null) {
        // Pairs with borrowLane(): the next borrower goes on from this thread's last store.
        lane.borrowed.set(false);
        lane = null;
      }
    }

    private void borrowLane() {
      for (Lane each : lanes) {
        if (!each.borrowed.get() && each.borrowed.compareAndSet(false, true)) {
          lane = each;
          return;
        }
      }
    }
  }
}
