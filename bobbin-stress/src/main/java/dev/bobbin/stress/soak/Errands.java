package dev.bobbin.stress.soak;

import dev.bobbin.ItemFailedException;
import dev.bobbin.Results;
import dev.bobbin.stress.soak.Probe.Act;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Waves in which someone waits for other tasks. The pool must block when it is full. */
final class Errands {
  private static final int MOST_ITEMS = 2_000;
  private static final int MOST_PARENTS = 100;

  private final Wave wave;
  private final Watchdog watchdog;
  private final Dice dice;
  private volatile boolean closed;

  Errands(Wave wave, Dice dice) {
    this.wave = wave;
    this.watchdog = wave.watchdog;
    this.dice = dice;
  }

  /** Maps some items, of which one may fail. */
  void map() throws InterruptedException {
    List<Probe> items =
        Stream.<Probe>generate(() -> new ExecutedProbe(wave, Act.NOTHING))
            .limit(dice.scaleUpTo(MOST_ITEMS))
            .toList();
    List<Probe> failing = dice.oneIn(3) ? List.of(dice.pick(items)) : List.of();
    boolean ordered = dice.oneIn(2);
    List<Probe> read = new ArrayList<>();
    watchdog.expect(() -> "the results of map");
    try (Results<Probe> results = wave.pool.map(items, item -> apply(item, failing))) {
      (ordered ? results : results.unordered())
          .inFlight(dice.scaleUpTo(MOST_ITEMS))
          .forEach(read::add);
      watchdog.checkEqual("the items that map should have failed on", failing, List.of());
      watchdog.checkEqual("the number of results", read.size(), items.size());
    } catch (ItemFailedException failure) {
      watchdog.checkEqual("the item named", List.of(items.get((int) failure.index())), failing);
    }
    closed = true;
    watchdog.checkEqual("the number of distinct results", Set.copyOf(read).size(), read.size());
    if (ordered && !read.equals(items.subList(0, read.size()))) {
      watchdog.fail("The results of map are out of order");
    }
    for (Probe item : items) {
      item.settleAsCancelledUnlessRun();
      item.audit(false);
    }
  }

  private Probe apply(Probe item, List<Probe> failing) {
    item.settle(Fate.RAN);
    if (closed) {
      item.fail("was running after its map was closed");
    }
    if (failing.contains(item)) {
      throw new Setback();
    }
    return item;
  }

  /** Has every worker wait for a task of the same pool, which ends only if they help. */
  void nest() throws InterruptedException {
    List<Probe> parents =
        Stream.generate(this::parent).limit(dice.scaleUpTo(MOST_PARENTS)).toList();
    watchdog.expect(() -> "room for tasks that wait for their children");
    parents.forEach(Probe::submit);
    for (Probe parent : parents) {
      parent.audit(false);
    }
  }

  private Probe parent() {
    wave.subject.books.allowForHelping();
    Probe child =
        new SubmittedProbe(wave, Act.NOTHING) {
          @Override
          int runsByWorkers(Fate audited) {
            return 0;
          }
        };
    // The same for both, or two groups at their limits could wait for each other.
    Tenant group = wave.drawCallersTenant(dice);
    return new SubmittedProbe(wave, Act.AWAIT_CHILD)
        .inGroup(group)
        .withChildren(List.of(child.inGroup(group)));
  }
}
