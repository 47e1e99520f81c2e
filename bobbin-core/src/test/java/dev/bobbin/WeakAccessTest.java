package dev.bobbin;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import dev.bobbin.internal.support.PaddedLong;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * The models assume that memory is sequentially consistent, and jcstress sees only what the
 * hardware shows. So each access that is weaker than a volatile one is listed here, with why that
 * is enough.
 */
class WeakAccessTest {
  private static final String WEAK = ".*(Opaque|Plain|Acquire|Release|lazySet|weakCompareAndSet).*";

  private static final List<String> ARGUED =
      List.of(
          // The means, for those below.
          "PaddedLong.setOpaque setOpaque",
          // Hints: any value ever written is safe.
          "TaskQueue.append setOpaque",
          "TaskQueue.first setOpaque",
          "TaskQueue.take setOpaque",
          "TaskCount.departed setOpaque",
          // One writer, whose next atomic write publishes the count.
          "Writer.increment setOpaque",
          "UserQueueSource.taskEnded getPlain",
          "UserQueueSource.taskEnded setOpaque",
          // Only shown. A stale answer is one that was true a moment ago.
          "CurrentTask.set setOpaque",
          "CurrentTask.get getOpaque",
          // Written between two runs, and published by the stripe's lock.
          "Timer.deadline getOpaque",
          "Timer.setDeadline setOpaque",
          // The next holder takes the lock by a compare-and-set, which acquires.
          "Stripe.unlock setRelease");

  @Test
  void everyWeakAccessHasItsArgument() {
    List<String> found =
        ArchitectureTest.CORE.stream()
            .flatMap(type -> type.getCodeUnitAccessesFromSelf().stream())
            .filter(access -> access.getName().matches(WEAK))
            .filter(access -> isOfTheJdkOrPaddedLong(access.getTargetOwner()))
            .map(WeakAccessTest::describe)
            .toList();

    assertThat(found).containsExactlyInAnyOrderElementsOf(ARGUED);
  }

  private static boolean isOfTheJdkOrPaddedLong(JavaClass type) {
    return type.getName().startsWith("java.") || type.isEquivalentTo(PaddedLong.class);
  }

  private static String describe(JavaAccess<?> access) {
    return "%s.%s %s"
        .formatted(
            access.getOriginOwner().getSimpleName(),
            access.getOrigin().getName(),
            access.getName());
  }
}
