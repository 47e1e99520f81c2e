package dev.bobbin.internal.support;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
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

  /** Raised before a lane is first written, so that a sum can skip the rest. */
  private final AtomicInteger lanesUsed = new AtomicInteger();

  public Tally() {
    Arrays.setAll(lanes, unused -> new Lane());
  }

  /** Returns a value that the count had during the call. It never falls. */
  public long sum() {
    long sum = shared.get();
    for (int lane = 0, used = lanesUsed.get(); lane < used; lane++) {
      sum += lanes[lane].count.get();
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
        lane.count.setOpaque(lane.count.get() + 1);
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
      for (int index = 0; index < LANES; index++) {
        Lane each = lanes[index];
        if (!each.borrowed.get() && each.borrowed.compareAndSet(false, true)) {
          // Whoever holds an earlier lane may not have got this far.
          for (int used = lanesUsed.get(); used <= index; used = lanesUsed.get()) {
            lanesUsed.compareAndSet(used, index + 1);
          }
          lane = each;
          return;
        }
      }
    }
  }
}
