package dev.bobbin.stress.faults;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** What goes wrong during one performance of a {@link Scene}. As it stands, nothing does. */
class Fault implements Consumer<Step> {
  /** Called on each thread that reaches a step. */
  @Override
  public void accept(Step step) {}

  /** Makes one call that hands a task to the pool. */
  void submit(Runnable call) {
    call.run();
  }

  void actEnded() {}

  /** Ends the fault for good, begun or not. */
  void lift() {}

  /** Waits until the fault has passed. */
  void sitOut() {}

  /** Whether the pool is excused, for now, from getting on with its tasks. */
  boolean isActive() {
    return false;
  }

  /** Whether the pool may have failed to add a thread, and so have fewer than its tasks need. */
  boolean mayCostThreads() {
    return false;
  }

  /** If so, a callback would overflow, and a worker that is on its way to sleep could be missed. */
  boolean exhaustsTheStack() {
    return false;
  }

  /** Finds the steps that a scene reaches. */
  static final class Census extends Fault {
    private final Map<Step, Integer> visits = new LinkedHashMap<>();

    @Override
    public synchronized void accept(Step step) {
      visits.merge(step, 1, Integer::sum);
    }

    synchronized Map<Step, Integer> visits() {
      return new LinkedHashMap<>(visits);
    }
  }

  /** Begins when some thread makes the given visit to a step, and lasts for some more acts. */
  abstract static class AtStep extends Fault {
    private final Step step;
    private final int visit;
    private final AtomicInteger visits = new AtomicInteger();
    private volatile int actsLeft;

    AtStep(Step step, int visit, int moreActs) {
      this.step = step;
      this.visit = visit;
      this.actsLeft = moreActs;
    }

    final boolean beginsAt(Step reached) {
      return reached == step && visits.incrementAndGet() == visit && actsLeft >= 0;
    }

    final boolean hasBegun() {
      return visits.get() >= visit;
    }

    @Override
    final synchronized void actEnded() {
      if (hasBegun()) {
        actsLeft--;
        notifyAll();
      }
    }

    @Override
    final synchronized void lift() {
      actsLeft = -1;
      notifyAll();
    }

    @Override
    final boolean isActive() {
      return hasBegun() && actsLeft >= 0;
    }

    /** Waits on a monitor, as parking would use up a permit that the core is counting on. */
    @Override
    final synchronized void sitOut() {
      boolean interrupted = false;
      while (isActive()) {
        try {
          wait();
        } catch (InterruptedException interrupt) {
          interrupted = true;
        }
      }
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }

    @Override
    public String toString() {
      return getClass().getSimpleName() + " at visit " + visit + " to " + step;
    }
  }
}
