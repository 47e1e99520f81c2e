package dev.bobbin.internal.timers;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A hierarchical timing wheel, exact to the nanosecond. It holds no thread, clock or lock.
 *
 * <p>Read a time as digits in base 64. A timer is on the level of the highest digit in which its
 * deadline differs from the cursor, in the bucket of that digit. So buckets are in order of time,
 * and timers with equal deadlines always share one, which keeps them in the order added. When a
 * bucket's earliest timer is due, the cursor moves to it, and those not yet due drop to lower
 * levels.
 */
final class Wheel {
  /** Later than every deadline. */
  static final long NEVER = Long.MAX_VALUE;

  private static final int DIGIT_BITS = 6;
  private static final int BUCKETS_PER_LEVEL = 1 << DIGIT_BITS;
  private static final int LEVELS = 11;

  private final @Nullable Bucket[] buckets = new Bucket[LEVELS * BUCKETS_PER_LEVEL];

  /** For each level, a bit for each bucket that holds a timer. */
  private final long[] occupied = new long[LEVELS];

  /** Stays set if the heap ran out in {@link #advanceTo}, which then goes on from there. */
  private @Nullable Bucket draining;

  private long cursor;
  private int size;

  int size() {
    return size;
  }

  /** Adds a timer whose deadline is not negative. One that is overdue goes to the front. */
  void add(Timer<?> timer) {
    place(timer);
    size++;
  }

  /** Returns false if the timer is not in the wheel. */
  boolean remove(Timer<?> timer) {
    Bucket.Page page = timer.page;
    if (page == null) {
      return false;
    }
    page.bucket.remove(timer, page);
    if (page.bucket.isEmpty()) {
      markEmpty(page.bucket);
    }
    size--;
    return true;
  }

  /** Returns a time before which nothing is due, or {@link #NEVER} if the wheel is empty. */
  long nextDeadline() {
    if (draining != null) {
      return cursor;
    }
    Bucket bucket = earliestBucket();
    return bucket == null ? NEVER : bucket.earliest;
  }

  /**
   * Moves the timers that are due at {@code now} to the end of {@code due}. Ties are in the order
   * added. The rest of the order is left to {@link DeadlineOrder}, which needs no lock.
   */
  void advanceTo(long now, List<Timer<?>> due) {
    long reached = Math.max(now, cursor);
    Consumer<Timer<?>> move =
        timer -> {
          if (timer.deadline() <= reached) {
            due.add(timer);
            timer.page = null;
            size--;
          } else {
            place(timer);
          }
        };
    Bucket bucket = draining == null ? enterBucketDueAt(now) : draining;
    while (bucket != null) {
      draining = bucket;
      bucket.drain(move);
      markEmpty(bucket);
      draining = null;
      bucket = enterBucketDueAt(now);
    }
  }

  private @Nullable Bucket enterBucketDueAt(long now) {
    Bucket bucket = earliestBucket();
    if (bucket == null || bucket.earliest > now) {
      return null;
    }
    cursor = bucket.earliest;
    return bucket;
  }

  /** Copies every timer, with ties in the order added. */
  void copyTo(List<Timer<?>> sink) {
    for (Bucket bucket : buckets) {
      if (bucket != null) {
        bucket.copyTo(sink);
      }
    }
  }

  /** Copies some timers, among which is the one that is due first. */
  void copyNearestTo(List<Timer<?>> sink) {
    Bucket bucket = earliestBucket();
    if (bucket != null) {
      bucket.copyTo(sink);
    }
  }

  private void place(Timer<?> timer) {
    long due = Math.max(timer.deadline(), cursor);
    int level = (Long.SIZE - 1 - Long.numberOfLeadingZeros((due ^ cursor) | 1)) / DIGIT_BITS;
    int digit = (int) (due >>> (level * DIGIT_BITS)) & (BUCKETS_PER_LEVEL - 1);
    int index = level * BUCKETS_PER_LEVEL + digit;
    Bucket bucket = buckets[index];
    if (bucket == null) {
      bucket = new Bucket(index);
      buckets[index] = bucket;
    }
    bucket.add(timer, due);
    occupied[level] |= 1L << digit;
  }

  private void markEmpty(Bucket bucket) {
    occupied[bucket.index / BUCKETS_PER_LEVEL] &= ~(1L << (bucket.index % BUCKETS_PER_LEVEL));
  }

  private @Nullable Bucket earliestBucket() {
    for (int level = 0; level < LEVELS; level++) {
      if (occupied[level] != 0) {
        return buckets[level * BUCKETS_PER_LEVEL + Long.numberOfTrailingZeros(occupied[level])];
      }
    }
    return null;
  }
}
