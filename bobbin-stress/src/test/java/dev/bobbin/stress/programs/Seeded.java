package dev.bobbin.stress.programs;

import dev.bobbin.stress.Depth;
import java.util.concurrent.ThreadLocalRandom;
import net.jqwik.api.lifecycle.AroundPropertyHook;
import net.jqwik.api.lifecycle.PropertyAttributes;
import net.jqwik.api.lifecycle.PropertyExecutionResult;
import net.jqwik.api.lifecycle.PropertyExecutor;
import net.jqwik.api.lifecycle.PropertyLifecycleContext;

/**
 * Scales a property's tries by the depth, and puts its seed in its failure. Depth 1 always runs the
 * same programs, and a deeper run new ones, unless {@code -Dprograms.seed} says which.
 */
final class Seeded implements AroundPropertyHook {
  @Override
  public PropertyExecutionResult aroundProperty(
      PropertyLifecycleContext context, PropertyExecutor property) {
    int depth = Depth.times(1);
    long seed =
        Long.getLong("programs.seed", depth == 1 ? 1 : ThreadLocalRandom.current().nextLong());
    PropertyAttributes attributes = context.attributes();
    attributes.setSeed(Long.toString(seed));
    attributes.setTries(Depth.times(attributes.tries().orElseThrow()));
    PropertyExecutionResult result = property.execute();
    String replay = "%nReplay with -Dprograms.seed=%d -Dstress.depth=%d".formatted(seed, depth);
    return result
        .throwable()
        .map(failure ->
            result.mapToFailed(new AssertionError(failure.getMessage() + replay, failure)))
        .orElse(result);
  }
}
