package dev.bobbin.internal.engine;

import dev.bobbin.internal.futures.Futures;
import dev.bobbin.internal.support.Headroom;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** How a task gets into Bobbin's queue in place of the one that has waited longest. */
final class Eviction {
  private Eviction() {}

  static boolean offer(OwnQueueEngine engine, Runnable task, boolean spareStages) {
    Predicate<Runnable> evictable = spareStages ? Futures::isDroppable : queued -> true;
    Search search = Search.ofWaiting(engine, /* lowestFirst= */ true);
    Runnable oldest = search.find(evictable);
    if (oldest == null) {
      // The workers may have emptied the queue meanwhile.
      return engine.offer(task);
    }
    if (engine.lanes.hasSides()) {
      // The victim may have a timer to cancel and a key to pass on.
      Headroom.toStart();
    } else {
      Headroom.toWake();
    }
    // In, then out. The other way round, a rival could take the place or find nothing to evict.
    if (!engine.intake.admit(task, OwnQueueEngine.NO_BOUND)) {
      return false;
    }
    try {
      if (engine.notReady.count() > engine.capacity()) {
        engine.drop(Search.ofAside(engine).remove(evictable));
      } else if (engine.ledger.heldAtMost() > engine.crew.places()) {
        // With one lane, the newcomer has not changed which task is the oldest.
        boolean removed = !engine.lanes.hasSides() && engine.remove(oldest, search.place());
        engine.drop(removed ? oldest : removeAnew(engine, task, evictable));
      }
    } catch (OutOfMemoryError heapFull) {
      // The new task is in. To hold one too many is better than to seem to refuse it.
    }
    return true;
  }

  private static @Nullable Runnable removeAnew(
      OwnQueueEngine engine, Runnable newcomer, Predicate<Runnable> evictable) {
    // One that waits for its key goes before the newcomer, or a busy key would shut out all else.
    boolean fromAside =
        engine.notReady.count() > 0 && Search.ofWaiting(engine, true).find(evictable) == newcomer;
    return (fromAside ? Search.ofAside(engine) : Search.ofWaiting(engine, true)).remove(evictable);
  }
}
