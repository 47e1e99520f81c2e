package dev.bobbin.internal.bulk;

import org.jspecify.annotations.Nullable;

/**
 * The items in flight, in the order of the input. Only the caller's thread uses it. It is apart
 * from its {@link Mapping}, which workers read for every item.
 */
final class Window<R extends @Nullable Object> {
  @Nullable Item<R> oldest;
  @Nullable Item<R> newest;
  int size;
  long pulled;

  /** An item that was pulled, and for which the pool had no room. */
  @Nullable Item<R> unsent;

  /** The first of those that are known to have finished, which link to the rest in that order. */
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
    // Or a dead item in the old generation would keep all later ones alive.
    item.newer = null;
    item.nextFinished = null;
    size--;
  }

  /** Tells a reader that is a worker which item to help with, or to fear a deadlock over. */
  @Nullable Item<R> nextToStart() {
    Item<R> item = oldest;
    while (item != null && item.isClaimed() && item.newer != null) {
      item = item.newer;
    }
    return item;
  }

  /** Takes a list that begins with the last to finish, and turns it round. */
  void noteFinished(@Nullable Item<R> lastFirst) {
    for (Item<R> item = lastFirst; item != null; ) {
      Item<R> before = item.nextFinished;
      item.nextFinished = finished;
      finished = item;
      item = before;
    }
  }
}
