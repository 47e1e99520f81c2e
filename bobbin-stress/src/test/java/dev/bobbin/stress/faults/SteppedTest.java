package dev.bobbin.stress.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.stress.Depth;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;

/** Performs a scene once for each step that it reaches, with a fault that begins there. */
@Tag("faults")
abstract class SteppedTest {
  private static final Logger LOG = Logger.getLogger("dev.bobbin");

  @BeforeAll
  static void weaveSteps() {
    StepWeaver.install();
    LOG.setLevel(Level.OFF);
  }

  static void atEachStep(
      Scene scene, Predicate<Step> wanted, BiFunction<Step, Integer, Fault.AtStep> faults) {
    Fault.Census census = new Fault.Census();
    Stage.perform(scene, census);
    Map<Step, Integer> visits = census.visits();
    int begun = 0;
    int tried = 0;
    for (Step step : visits.keySet().stream().filter(wanted).toList()) {
      for (int visit = 1; visit <= Math.min(visits.get(step), Depth.times(2)); visit++) {
        Fault.AtStep fault = faults.apply(step, visit);
        Stage.perform(scene, fault);
        begun += fault.hasBegun() ? 1 : 0;
        tried++;
      }
    }
    // Threads take other paths from run to run, so not every step is reached again.
    assertThat(begun).as("faults that began, of %d", tried).isPositive();
    System.out.printf("%s: %d faults%n", scene, begun);
  }
}
