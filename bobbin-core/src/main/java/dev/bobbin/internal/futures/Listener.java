package dev.bobbin.internal.futures;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** A list, newest first, of parked threads and callbacks that wait for one future. */
final class Listener {
  /** A {@link Thread} to unpark or a {@link Runnable} to call. */
  final Object target;

  final @Nullable Listener older;

  /** Used only by the one thread that has taken the list to announce the outcome. */
  @Nullable Listener nextCallback;

  Listener(Object target, @Nullable Listener older) {
    this.target = target;
    this.older = older;
  }

  private Deque<Object> oldestFirst() {
    Deque<Object> targets = new ArrayDeque<>();
    for (Listener each = this; each != null; each = each.older) {
      targets.push(each.target);
    }
    return targets;
  }

  @Nullable Listener without(Thread waiter) {
    Listener rest = null;
    for (Object each : oldestFirst()) {
      if (each != waiter) {
        rest = new Listener(each, rest);
      }
    }
    return rest;
  }
}
