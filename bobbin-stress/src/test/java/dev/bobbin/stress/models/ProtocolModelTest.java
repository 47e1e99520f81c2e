package dev.bobbin.stress.models;

import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.bobbin.internal.timers.TimerWheelsModel;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs every {@link Model} in one JVM, since rewriting the classes takes seconds. */
@Tag("models")
class ProtocolModelTest {
  @BeforeAll
  static void instrument() {
    Instrumented.begin();
  }

  @AfterAll
  static void restore() {
    Instrumented.end();
  }

  @Nested
  class WakeUp extends WakeUpModel {}

  @Nested
  class Shutdown extends ShutdownModel {}

  @Nested
  class Admission extends AdmissionModel {}

  @Nested
  class Blocking extends BlockingModel {}

  @Nested
  class Futures extends FutureModel {}

  @Nested
  class Scheduling extends SchedulerModel {}

  @Nested
  class Stripes extends TimerWheelsModel {}

  @Nested
  class Keys extends KeyModel {}

  @Nested
  class Attempts extends AttemptModel {}

  @Nested
  class Groups extends GroupModel {}

  @Nested
  class Rates extends RateModel {}

  @Nested
  class Priorities extends PriorityModel {}

  @Nested
  class Pausing extends PauseModel {}

  @Nested
  class Stopping extends StopModel {}

  @Nested
  class Mapping extends MapModel {}

  @Nested
  class Helping extends HelpModel {}

  @Nested
  class NestedInterrupts extends NestedInterruptModel {}

  @Nested
  class Stealing extends StealingModel {}

  @Nested
  class Credit extends CreditModel {}

  @Nested
  class InvokeAny extends InvokeAnyModel {}

  @Nested
  class Itself extends Model {
    @Test
    void failureThatEndsTheLastThreadFailsTheModel() {
      AssertionError failed =
          assertThrows(
              AssertionError.class,
              () -> check(0, () -> newThread(() -> Integer.parseInt("fails")).start()));
      assertInstanceOf(NumberFormatException.class, failed.getCause());
    }
  }
}
