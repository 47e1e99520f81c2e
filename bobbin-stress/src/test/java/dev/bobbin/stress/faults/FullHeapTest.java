package dev.bobbin.stress.faults;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * An {@link OutOfMemoryError} at any allocation, on a submitter or on the pool's own threads, loses
 * no task. The scenes with {@code shutdownNow} are left out, as its list needs the heap, and so is
 * the one that allocates nothing.
 */
class FullHeapTest extends SteppedTest {
  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.MATCH_NONE, names = "STOPPING.*|WAKING")
  void oneFailedAllocationLosesNothing(Scene scene) {
    atEachStep(scene, Step::allocates, (step, visit) -> new FullHeap(step, visit, false));
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.MATCH_NONE, names = "STOPPING.*|WAKING")
  void heapThatStaysFullLosesNothing(Scene scene) {
    atEachStep(scene, Step::allocates, (step, visit) -> new FullHeap(step, visit, true));
  }

  private static final class FullHeap extends Fault.AtStep {
    private final boolean lasts;

    FullHeap(Step step, int visit, boolean lasts) {
      super(step, visit, 0);
      this.lasts = lasts;
    }

    @Override
    public void accept(Step step) {
      if (beginsAt(step) || (lasts && step.allocates() && isActive())) {
        throw new OutOfMemoryError("injected at " + step);
      }
    }

    @Override
    boolean mayCostThreads() {
      return true;
    }
  }
}
