package dev.bobbin.internal.bulk;

import org.jspecify.annotations.Nullable;

/**
 * The items in flight, in the order of the input. Only the caller's thread uses it. It is a
 * separate object to avoid false sharing with the {@link Mapping}, which workers read for every
 * item.
 */
final class Window<R extends @Nullable Object> {
  @Nullable Item<R> oldest;
  @Nullable Item<R> newest;
  int size;
  long pulled;

  /** An item that was pulled, and for which the pool had no room. */
  @Nullable Item<R> unsent;

  /** The head of the list of finished items, in the order they finished. */
  @Nullable Item<R> finished;

  void add(Item<R> item) {
    unsent = null;
    item.older = newest;
    if (newest == null) {
      oldest = item;
    } else {
      newest.newer = item;
    }
    newest = item;
    size++;
  }

  void remove(Item<R> item) {
    if (item.older == null) {
      oldest = item.newer;
    } else {
      item.older.newer = item.newer;
    }
    if (item.newer == null) {
      newest = item.older;
    } else {
      item.newer.older = item.older;
    }
    if (item == finished) {
      finished = item.nextFinished;
    }
    // Unlink, or a dead item in the old generation would keep all later ones alive.
    item.newer = null;
    item.nextFinished = null;
    size--;
  }

  /**
   * Returns the oldest item that has not started, or else the newest. A reader that is itself a
   * worker runs that item, or checks it for a deadlock.
   */
  @Nullable Item<R> nextToStart() {
    Item<R> item = oldest;
    while (item != null && item.isClaimed() && item.newer != null) {
      item = item.newer;
    }
    return item;
  }

  /** Reverses a newest-first list of finished items into {@link #finished}. */
  void noteFinished(@Nullable Item<R> lastFirst) {
    for (Item<R> item = lastFirst; item != null; ) {
      Item<R> before = item.nextFinished;
      item.nextFinished = finished;
      finished = item;
      item = before;
    }
  }
}
