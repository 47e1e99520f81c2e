package dev.bobbin.internal.engine;

import dev.bobbin.internal.futures.Futures;
import dev.bobbin.internal.support.Headroom;
import java.util.function.Predicate;

/** How a task gets into Bobbin's queue in place of the one that has waited longest. */
final class Eviction {
  private Eviction() {}

  static boolean offer(OwnQueueEngine engine, Runnable task, boolean spareStages) {
    Predicate<Runnable> evictable = queued -> !spareStages || Futures.isDroppable(queued);
    if (Search.ofWaiting(engine, true).find(evictable) == null) {
      // The workers may have emptied the queue meanwhile.
      return engine.offer(task);
    }
    Headroom.toWake();
    // In, then out. The other way round, a rival could take the place or find nothing to evict.
    if (!engine.admit(task, OwnQueueEngine.NO_BOUND)) {
      return false;
    }
    try {
      if (engine.notReady.count() > engine.capacity()) {
        engine.drop(Search.ofAside(engine).remove(evictable));
      } else if (engine.ledger.heldAtMost() > engine.crew.places()) {
        // One that waits for its key goes before the newcomer, or a busy key would shut out all
        // else.
        boolean fromAside =
            engine.notReady.count() > 0 && Search.ofWaiting(engine, true).find(evictable) == task;
        Search search = fromAside ? Search.ofAside(engine) : Search.ofWaiting(engine, true);
        engine.drop(search.remove(evictable));
      }
    } catch (OutOfMemoryError heapFull) {
      // The new task is in. To hold one too many is better than to seem to refuse it.
    }
    return true;
  }
}
