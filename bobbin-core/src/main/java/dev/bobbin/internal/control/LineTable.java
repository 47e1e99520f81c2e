package dev.bobbin.internal.control;

import org.jspecify.annotations.Nullable;

/**
 * The lines of one stripe's keys. Its monitor guards them, and the {@link Course} of every task in
 * them.
 *
 * <p>The lines are its own entries. A {@code HashMap} would double a key's bytes and cache misses
 * ({@code huge-keys}), never shrink, and lose the line of a key that has changed since.
 */
final class LineTable {
  private static final int FEWEST_BUCKETS = 8;

  final Keys keys;

  private @Nullable Line[] buckets = new Line[FEWEST_BUCKETS];
  private int size;

  LineTable(Keys keys) {
    this.keys = keys;
  }

  @Nullable Line find(Object key, int hash) {
    Line line = buckets[hash & (buckets.length - 1)];
    while (line != null && !line.isFor(key, hash)) {
      line = line.nextInBucket;
    }
    return line;
  }

  Line findOrAdd(Object key, int hash) {
    Line line = find(key, hash);
    if (line == null) {
      if (size == buckets.length) {
        rehash(4 * size);
      }
      line = new Line(key, hash);
      int bucket = hash & (buckets.length - 1);
      line.nextInBucket = buckets[bucket];
      buckets[bucket] = line;
      size++;
    }
    return line;
  }

  /** Takes a line that is here. */
  void forgetIfIdle(Line line) {
    if (!line.isEmpty() || line.halted) {
      return;
    }
    unlink(line);
    if (buckets.length > FEWEST_BUCKETS && size < buckets.length / 16) {
      try {
        rehash(buckets.length / 4);
      } catch (OutOfMemoryError heapFull) {
        // The large table still works, and the caller has a key to pass on.
      }
    }
  }

  private void unlink(Line line) {
    int bucket = line.hash & (buckets.length - 1);
    Line before = null;
    for (Line each = buckets[bucket]; each != null && each != line; each = each.nextInBucket) {
      before = each;
    }
    if (before == null) {
      buckets[bucket] = line.nextInBucket;
    } else {
      before.nextInBucket = line.nextInBucket;
    }
    line.nextInBucket = null;
    size--;
  }

  /** It makes no call, so a full stack cannot stop it half way. */
  private void rehash(int count) {
    @Nullable Line[] fresh = new Line[count];
    for (Line first : buckets) {
      for (Line line = first; line != null; ) {
        Line next = line.nextInBucket;
        line.nextInBucket = fresh[line.hash & (count - 1)];
        fresh[line.hash & (count - 1)] = line;
        line = next;
      }
    }
    buckets = fresh;
  }
}
