package dev.bobbin.stress.faults;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A thread that loses its core at any step delays tasks at worst. */
class StallTest extends SteppedTest {
  @ParameterizedTest
  @EnumSource
  void stallDuringTheNextActLosesNothing(Scene scene) {
    atEachStep(scene, step -> !step.allocates(), (step, visit) -> new Stall(step, visit, 1));
  }

  @ParameterizedTest
  @EnumSource
  void stallDuringTheRestOfTheSceneLosesNothing(Scene scene) {
    atEachStep(scene, step -> !step.allocates(), (step, visit) -> new Stall(step, visit, 20));
  }

  private static final class Stall extends Fault.AtStep {
    Stall(Step step, int visit, int moreActs) {
      super(step, visit, moreActs);
    }

    @Override
    public void accept(Step step) {
      if (beginsAt(step)) {
        sitOut();
      }
    }
  }
}
