package dev.bobbin.internal.engine;

import dev.bobbin.internal.queue.Place;
import dev.bobbin.internal.queue.TaskQueue;
import dev.bobbin.internal.queue.Walk;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One thread's pass over the tasks of several lanes, one lane after another. Like a worker, it
 * moves each task that is not ready aside, and so meets it there, last.
 */
final class Search {
  private static final List<Lane> BY_PRIORITY =
      List.of(Lane.HIGH, Lane.AHEAD, Lane.NORMAL, Lane.LOW);

  /** Within a priority, the oldest still comes first. */
  private static final List<Lane> LOWEST_FIRST =
      List.of(Lane.LOW, Lane.AHEAD, Lane.NORMAL, Lane.HIGH);

  private final OwnQueueEngine engine;
  private final Walk[] walks = new Walk[BY_PRIORITY.size() + 1];
  private int walkCount;
  private int current;

  private @Nullable Runnable overtaken;

  /** If set, the only task that is looked at. */
  private @Nullable Runnable sought;

  private Search(OwnQueueEngine engine) {
    this.engine = engine;
  }

  /** Covers every queued task, in the order in which they would start. */
  static Search ofAll(OwnQueueEngine engine) {
    Search search = new Search(engine);
    BY_PRIORITY.forEach(lane -> search.add(lane, 0));
    return search.add(Lane.ASIDE, 0);
  }

  static Search ofAside(OwnQueueEngine engine) {
    for (Lane lane : BY_PRIORITY) {
      passReady(engine, lane, Long.MAX_VALUE);
    }
    return new Search(engine).add(Lane.ASIDE, 0);
  }

  /** Leaves out the tasks that an idle or starting worker is there for. */
  static Search ofWaiting(OwnQueueEngine engine, boolean lowestFirst) {
    Lanes lanes = engine.lanes;
    Search search = new Search(engine);
    long served = lanes.isPaused() ? 0 : engine.ledger.completed() + engine.crew.sizeWithStarting();
    if (!lanes.hasSides()) {
      return search.add(Lane.NORMAL, served);
    }
    long owed = Math.max(0, served - engine.lanes.taken());
    Map<Lane, Long> skipped = new EnumMap<>(Lane.class);
    for (Lane lane : BY_PRIORITY) {
      skipped.put(lane, lanes.open(lane).taken() + owed);
      owed -= passReady(engine, lane, owed);
    }
    for (Lane lane : lowestFirst ? LOWEST_FIRST : BY_PRIORITY) {
      search.add(lane, skipped.getOrDefault(lane, 0L));
    }
    return search.add(Lane.ASIDE, 0);
  }

  /** Walks a lane until it has passed this many tasks that are ready. Returns how many it has. */
  private static long passReady(OwnQueueEngine engine, Lane lane, long most) {
    Walk walk = engine.lanes.open(lane).walk(0);
    long passed = 0;
    for (Runnable task; passed < most && (task = walk.next()) != null; ) {
      passed += engine.isReadyOrStepsAside(task) ? 1 : 0;
    }
    return passed;
  }

  private Search add(Lane lane, long skipped) {
    TaskQueue queue = engine.lanes.queueOf(lane);
    if (queue != null) {
      walks[walkCount++] = queue.walk(skipped);
    }
    return this;
  }

  /** Returns the next task, or null at the end. */
  @Nullable Runnable next() {
    for (; current < walkCount; current++) {
      for (Runnable task; (task = nextIn(walks[current])) != null; ) {
        if (engine.isReadyOrStepsAside(task) || place().isFilled()) {
          return task;
        }
      }
    }
    return null;
  }

  private @Nullable Runnable nextIn(Walk walk) {
    return sought == null ? walk.next() : walk.nextIdenticalTo(sought);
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
    return walks[current].place();
  }

  /** Removes and returns the next task, in an order that keeps each key's. Null at the end. */
  @Nullable Runnable removeNext() {
    for (Runnable task; (task = overtaken == null ? next() : overtaken) != null; ) {
      overtaken = null;
      Routed routed = engine.asRouted(task);
      // The order of the lanes is not that of a key: its holder may be aside, backing off.
      Routed first = routed == null ? null : routed.firstInLine();
      if (first != routed && first != null) {
        overtaken = task;
        if (first.withdraw()) {
          return first;
        }
      } else if (engine.remove(task, place())) {
        return task;
      }
    }
    return null;
  }

  /** Like {@link #remove}, for one object, and several times as fast in a deep queue. */
  boolean removeIdentical(Runnable task) {
    sought = task;
    return remove(found -> true) != null;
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
