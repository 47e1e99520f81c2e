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

  /** With good hash codes, about one bucket in a hundred thousand has this many lines. */
  private static final int CROWD = 8;

  final Keys keys;

  private @Nullable Line[] buckets = new Line[FEWEST_BUCKETS];
  private int size;
  private @Nullable CollidedLines collided;

  LineTable(Keys keys) {
    this.keys = keys;
  }

  @Nullable Line find(Object key, int hash) {
    Line line = buckets[hash & (buckets.length - 1)];
    while (line != null && !line.isFor(key, hash)) {
      line = line.nextInBucket;
    }
    return line == null && collided != null ? collided.find(key) : line;
  }

  Line findOrAdd(Object key, int hash) {
    Line line = find(key, hash);
    if (line == null) {
      line = new Line(key, hash);
      add(line);
    }
    return line;
  }

  private void add(Line line) {
    if (size == buckets.length) {
      rehash(4 * size);
    }
    int bucket = line.hash & (buckets.length - 1);
    if (isCrowded(buckets[bucket]) && CollidedLines.canSort(line.key)) {
      if (collided == null) {
        collided = new CollidedLines();
      }
      collided.add(line);
    } else {
      line.nextInBucket = buckets[bucket];
      buckets[bucket] = line;
      size++;
    }
  }

  private static boolean isCrowded(@Nullable Line first) {
    int lines = 0;
    for (Line each = first; each != null && lines < CROWD; each = each.nextInBucket) {
      lines++;
    }
    return lines == CROWD;
  }

  /** Takes a line that is here. */
  void forgetIfIdle(Line line) {
    if (!line.isEmpty() || line.halted) {
      return;
    }
    if (!unlink(line) && collided != null && !collided.remove(line)) {
      collided = null;
    }
    if (buckets.length > FEWEST_BUCKETS && size < buckets.length / 16) {
      try {
        rehash(buckets.length / 4);
      } catch (OutOfMemoryError heapFull) {
        // The large table still works, and the caller has a key to pass on.
      }
    }
  }

  /** Returns false if the line is in no bucket. */
  private boolean unlink(Line line) {
    int bucket = line.hash & (buckets.length - 1);
    Line before = null;
    for (Line each = buckets[bucket]; each != line; each = each.nextInBucket) {
      if (each == null) {
        return false;
      }
      before = each;
    }
    if (before == null) {
      buckets[bucket] = line.nextInBucket;
    } else {
      before.nextInBucket = line.nextInBucket;
    }
    line.nextInBucket = null;
    size--;
    return true;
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
