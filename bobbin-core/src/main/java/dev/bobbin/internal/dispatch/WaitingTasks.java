package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.dispatch.ReadyQueue.Level;
import dev.bobbin.internal.queue.Slot;
import dev.bobbin.internal.queue.Traversal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * All the tasks that a pool holds and that have not started: in the ready queue, and in its gates.
 *
 * <p>A ready task that an idle or starting worker is there for is <em>assigned</em>. It uses no
 * capacity, and a policy that evicts the oldest must not get it just because its thread is slow.
 */
public final class WaitingTasks {
  @SuppressWarnings("UnnecessaryLambda") // One object, as gates keep state for each test.
  private static final Predicate<Runnable> ANY = task -> true;

  private final OwnQueueDispatcher dispatcher;
  private final ReadyQueue ready;
  private final List<Gate<?>> gates = new CopyOnWriteArrayList<>();

  WaitingTasks(OwnQueueDispatcher dispatcher) {
    this.dispatcher = dispatcher;
    this.ready = dispatcher.readyQueue();
  }

  /** Must come before the gate's first task. */
  public void add(Gate<?> gate) {
    gates.add(gate);
  }

  /** Starts a pass over the tasks, in the order in which they would start. */
  TaskScan scan(boolean withAssigned) {
    // The gates first, so that a task which moves meanwhile is seen twice and not missed.
    List<NumberedTask<?>> gated = new ArrayList<>();
    gates.forEach(gate -> gate.listInto(gated));
    Level[] levels = ready.all();
    TaskScan scan = new TaskScan(dispatcher);
    for (Level level : levels) {
      List<NumberedTask<?>> others = new ArrayList<>();
      ready.listReleased(level, others);
      if (!withAssigned && !others.isEmpty()) {
        Set<Runnable> assigned = new HashSet<>();
        WaitingTask.oldestFirst(others).stream()
            .limit(assignedFrom(level))
            .forEach(released -> assigned.add(released.task()));
        others.removeIf(assigned::contains);
      }
      // With the lowest priority, which keeps each behind the task that it waits for.
      if (level == levels[levels.length - 1]) {
        others.addAll(gated);
      }
      scan.add(level, withAssigned ? 0 : slotsToSkip(level), others);
    }
    return scan;
  }

  /** Returns the task that a {@link #scan} would give first, without making that scan. */
  @Nullable WaitingTask first() {
    Level[] levels = ready.all();
    WaitingTask first = null;
    for (int i = 0; first == null && i < levels.length; i++) {
      first = oldestReady(levels[i], levels[i].queue.traverse(), ANY);
    }
    if (first == null || first.priority() == levels[levels.length - 1].priority) {
      for (Level level : ready.levels()) {
        first = orOlderGated(first, level, ANY);
      }
    }
    return first;
  }

  /** Returns a way to find, again and again, the oldest wanted task of the lowest priority. */
  public OldestFinder finder(Predicate<Runnable> wanted) {
    return new OldestFinder(wanted);
  }

  /**
   * Goes on where its last search ended, so that it passes each unwanted task once. One thread at a
   * time may use it.
   */
  public final class OldestFinder {
    private final Predicate<Runnable> wanted;
    private @Nullable Traversal[] traversals = new Traversal[ReadyQueue.PRIORITIES];
    private long lastServed;

    private OldestFinder(Predicate<Runnable> wanted) {
      this.wanted = wanted;
    }

    public @Nullable WaitingTask find() {
      long served = served();
      if (served < lastServed) {
        // Tasks that it has passed as assigned no longer are.
        Arrays.fill(traversals, null);
      }
      lastServed = served;
      Level[] levels = ready.all();
      WaitingTask oldest = null;
      for (int i = levels.length - 1; oldest == null && i >= 0; i--) {
        oldest =
            orOlderGated(oldestReady(levels[i], traversal(levels[i]), wanted), levels[i], wanted);
      }
      return oldest;
    }

    private Traversal traversal(Level level) {
      if (level.id >= traversals.length) {
        traversals = Arrays.copyOf(traversals, level.id + 1);
      }
      Traversal traversal = traversals[level.id];
      if (traversal == null) {
        traversal = level.queue.traverse();
        traversals[level.id] = traversal;
      }
      return traversal;
    }
  }

  private @Nullable WaitingTask oldestReady(
      Level level, Traversal traversal, Predicate<Runnable> wanted) {
    Slot slot = traversal.find(slotsToSkip(level), wanted);
    WaitingTask queued = slot == null ? null : WaitingTask.in(slot, level.priority, dispatcher);
    if (level.oldestReleased() == NumberedTask.NONE
        || ready.countReleased(level) <= assignedFrom(level)) {
      return queued;
    }
    NumberedTask<?> released = ready.peekReleased(level, wanted);
    return WaitingTask.older(queued, released == null ? null : WaitingTask.of(released));
  }

  /** Returns the task found, or else an older one of this level that waits in a gate. */
  private @Nullable WaitingTask orOlderGated(
      @Nullable WaitingTask found, Level level, Predicate<Runnable> wanted) {
    if (!ready.hasOptions() || (dispatcher.countInGates() == 0 && ready.groups() == null)) {
      return found;
    }
    WaitingTask oldest = found;
    for (Gate<?> gate : gates) {
      NumberedTask<?> task =
          gate.oldest(level.priority, oldest == null ? NumberedTask.NONE : oldest.number(), wanted);
      if (task != null) {
        oldest = WaitingTask.older(oldest, WaitingTask.of(task));
      }
    }
    return oldest;
  }

  // Assigned tasks

  /** Returns how many tasks will have been taken once every thread has one. */
  private long served() {
    return ready.hidesTasks()
        ? 0
        : dispatcher.taskCount().completed() + dispatcher.workers().sizeWithStarting();
  }

  /** Returns what {@link Traversal#find} must skip in this level's queue. */
  long slotsToSkip(Level level) {
    if (!ready.hasOptions() && ready.all().length == 1) {
      return served();
    }
    return level.queue.taken() + Math.max(0, assignedFrom(level) - ready.countReleased(level));
  }

  /** Returns how many threads without a task are left for this level by the higher ones. */
  private long assignedFrom(Level wanted) {
    long threads = Math.max(0, served() - dispatcher.taskCount().taken());
    for (Level level : ready.all()) {
      if (level == wanted || threads == 0) {
        break;
      }
      threads = Math.max(0, threads - ready.countReleased(level));
      Traversal traversal = level.queue.traverse();
      while (threads > 0 && traversal.next(0) != null) {
        threads--;
      }
    }
    return threads;
  }
}
