package dev.bobbin.internal.timers;

import java.util.List;

/** Sorts a batch of timers by deadline, and keeps ties in their order. */
final class DeadlineOrder {
  /** Below this, a radix sort's counting costs more than comparing does. */
  private static final int FEW = 48;

  private static final int DIGIT_BITS = 8;
  private static final int DIGIT_MASK = (1 << DIGIT_BITS) - 1;

  private DeadlineOrder() {}

  /** A radix sort: a batch's deadlines are close, so it takes few passes ({@code timer-fire}). */
  static void sort(List<Timer<?>> timers) {
    if (timers.size() < FEW) {
      timers.sort(Timer.BY_DEADLINE);
      return;
    }
    Timer<?>[] unsorted = timers.toArray(Timer<?>[]::new);
    long[] keys = new long[unsorted.length];
    int[] order = new int[unsorted.length];
    long least = Long.MAX_VALUE;
    long most = 0;
    boolean sorted = true;
    for (int i = 0; i < keys.length; i++) {
      keys[i] = unsorted[i].deadline();
      order[i] = i;
      sorted &= keys[i] >= most;
      least = Math.min(least, keys[i]);
      most = Math.max(most, keys[i]);
    }
    if (sorted) {
      return;
    }
    int[] spare = new int[order.length];
    for (int shift = 0; shift < Long.SIZE && (most - least) >>> shift != 0; shift += DIGIT_BITS) {
      sortByDigit(keys, least, shift, order, spare);
      int[] previous = order;
      order = spare;
      spare = previous;
    }
    for (int i = 0; i < order.length; i++) {
      timers.set(i, unsorted[order[i]]);
    }
  }

  private static void sortByDigit(long[] keys, long least, int shift, int[] from, int[] to) {
    int[] starts = new int[DIGIT_MASK + 2];
    for (long key : keys) {
      starts[digit(key - least, shift) + 1]++;
    }
    for (int digit = 0; digit <= DIGIT_MASK; digit++) {
      starts[digit + 1] += starts[digit];
    }
    for (int index : from) {
      to[starts[digit(keys[index] - least, shift)]++] = index;
    }
  }

  private static int digit(long offset, int shift) {
    return (int) (offset >>> shift) & DIGIT_MASK;
  }
}
