package dev.bobbin.internal.control;

import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * The lines that found their bucket of a {@link LineTable} crowded, sorted by key. Keys come from
 * outside, and it is easy to make thousands with one hash code.
 */
final class CollidedLines {
  /** It is only used under a lock, but unlike a tree it survives a full stack at every step. */
  private final Map<Object, Line> lines = new ConcurrentSkipListMap<>(CollidedLines::compare);

  /** Only keys that cannot change or throw, and whose order agrees with their equality. */
  static boolean canSort(Object key) {
    return key instanceof String || key instanceof Long || key instanceof UUID;
  }

  @Nullable Line find(Object key) {
    return canSort(key) ? lines.get(key) : null;
  }

  void add(Line line) {
    lines.put(line.key, line);
  }

  /** Returns whether any are left. */
  boolean remove(Line line) {
    try {
      lines.remove(line.key);
      return !lines.isEmpty();
    } catch (OutOfMemoryError | StackOverflowError exhausted) {
      // An idle line does no harm, and the caller has a key to pass on.
      return true;
    }
  }

  @SuppressWarnings("unchecked") // Both are of one class, which canSort() has let in.
  private static int compare(Object one, Object other) {
    return one.getClass() == other.getClass()
        ? ((Comparable<Object>) one).compareTo(other)
        : one.getClass().getName().compareTo(other.getClass().getName());
  }
}
