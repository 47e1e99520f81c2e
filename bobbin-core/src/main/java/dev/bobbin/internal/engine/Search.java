package dev.bobbin.internal.engine;

import dev.bobbin.internal.queue.Place;
import dev.bobbin.internal.queue.TaskQueue;
import dev.bobbin.internal.queue.Walk;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One thread's pass over the tasks of several lanes, one lane after another. */
final class Search {
  private static final List<Lane> BY_PRIORITY = List.of(Lane.HIGH, Lane.NORMAL, Lane.LOW);

  private final OwnQueueEngine engine;
  private final Deque<Walk> walks = new ArrayDeque<>(4);

  private @Nullable Runnable overtaken;

  private Search(OwnQueueEngine engine) {
    this.engine = engine;
  }

  /** Covers every queued task, in the order in which they would start. */
  static Search ofAll(OwnQueueEngine engine) {
    Search search = new Search(engine);
    BY_PRIORITY.forEach(lane -> search.add(lane, 0, false));
    return search.add(Lane.ASIDE, 0, false);
  }

  static Search ofAside(OwnQueueEngine engine) {
    return new Search(engine).add(Lane.ASIDE, 0, false);
  }

  /** Leaves out the tasks that an idle or starting worker is there for. */
  static Search ofWaiting(OwnQueueEngine engine, boolean lowestFirst) {
    Lanes lanes = engine.lanes;
    Search search = new Search(engine);
    long served = lanes.isPaused() ? 0 : engine.ledger.completed() + engine.crew.sizeWithStarting();
    if (!lanes.hasSides()) {
      return search.add(Lane.NORMAL, served, false);
    }
    long owed = Math.max(0, served - engine.ledger.taken());
    for (Lane lane : BY_PRIORITY) {
      TaskQueue queue = Objects.requireNonNull(lanes.queueOf(lane));
      long taken = queue.taken();
      search.add(lane, taken + owed, lowestFirst);
      for (Walk walk = queue.walk(0); owed > 0 && walk.next() != null; ) {
        owed--;
      }
    }
    return search.add(Lane.ASIDE, 0, false);
  }

  private Search add(Lane lane, long skipped, boolean inFront) {
    TaskQueue queue = engine.lanes.queueOf(lane);
    if (queue != null && inFront) {
      walks.addFirst(queue.walk(skipped));
    } else if (queue != null) {
      walks.addLast(queue.walk(skipped));
    }
    return this;
  }

  /** Returns the next task, or null at the end. */
  @Nullable Runnable next() {
    for (; !walks.isEmpty(); walks.removeFirst()) {
      Runnable task = walks.getFirst().next();
      if (task != null) {
        return task;
      }
    }
    return null;
  }

  /** Returns the next task that is wanted, or null at the end. */
  @Nullable Runnable find(Predicate<Runnable> wanted) {
    Runnable task;
    do {
      task = next();
    } while (task != null && !wanted.test(task));
    return task;
  }

  /** Returns where the task that was last returned stands. */
  Place place() {
    return walks.getFirst().place();
  }

  /** Removes and returns the next task, in an order that keeps each key's. Null at the end. */
  @Nullable Runnable removeNext() {
    for (Runnable task; (task = overtaken == null ? next() : overtaken) != null; ) {
      overtaken = null;
      Routed routed = engine.asRouted(task);
      // A task that backs off holds its key, but has gone aside behind those that wait for it.
      Routed first = routed == null ? null : routed.firstInLine();
      if (first != routed && first != null && first.withdraw()) {
        overtaken = task;
        return first;
      }
      if (engine.remove(task, place())) {
        return task;
      }
    }
    return null;
  }

  /** Removes and returns the next task that is wanted, or null at the end. */
  @Nullable Runnable remove(Predicate<Runnable> wanted) {
    Runnable task;
    do {
      task = find(wanted);
    } while (task != null && !engine.remove(task, place()));
    return task;
  }
}
