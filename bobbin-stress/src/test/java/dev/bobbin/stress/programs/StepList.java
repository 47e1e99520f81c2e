package dev.bobbin.stress.programs;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.RandomGenerator;
import net.jqwik.api.Shrinkable;
import net.jqwik.api.ShrinkingDistance;

/** Steps that shrink by deletion anywhere. In jqwik's own lists, idle steps stay in the middle. */
record StepList(List<Shrinkable<Step>> steps) implements Shrinkable<List<Step>> {
  private static final int STEPS = 40;

  static Arbitrary<List<Step>> of(Arbitrary<Step> step) {
    RandomGenerator<Step> generator = step.generator(STEPS);
    return Arbitraries.fromGenerator(
        random -> new StepList(generator.stream(random).limit(STEPS).toList()));
  }

  @Override
  public List<Step> value() {
    return steps.stream().map(Shrinkable::value).toList();
  }

  @Override
  public ShrinkingDistance distance() {
    return ShrinkingDistance.forCollection(steps);
  }

  @Override
  public Stream<Shrinkable<List<Step>>> shrink() {
    // The last is for a task that can go only if a step that counts back over it counts less far.
    return Stream.of(
            IntStream.of(16, 8, 4, 2, 1).boxed().flatMap(this::deletions),
            simplifications(),
            deletions(1).flatMap(StepList::simplifications))
        .flatMap(Function.identity());
  }

  private Stream<StepList> deletions(int length) {
    return IntStream.iterate(steps.size() - length, from -> from >= 0, from -> from - length)
        .mapToObj(from -> replace(from, length, List.of()));
  }

  private Stream<StepList> simplifications() {
    return IntStream.range(0, steps.size())
        .boxed()
        .flatMap(at -> steps.get(at).shrink().map(simpler -> replace(at, 1, List.of(simpler))));
  }

  private StepList replace(int from, int length, List<Shrinkable<Step>> others) {
    List<Shrinkable<Step>> changed = new ArrayList<>(steps);
    changed.subList(from, from + length).clear();
    changed.addAll(from, others);
    return new StepList(changed);
  }
}
