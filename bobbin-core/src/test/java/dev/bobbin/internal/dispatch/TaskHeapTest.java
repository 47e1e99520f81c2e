package dev.bobbin.internal.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bobbin.internal.futures.NestedRuns;
import dev.bobbin.internal.futures.TaskEnvironment;
import dev.bobbin.internal.support.Reporter;
import dev.bobbin.internal.workers.Limits;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TaskHeapTest {
  private final OwnQueueDispatcher dispatcher =
      new OwnQueueDispatcher(
          new Limits(1, 1, 0, 0, 1, false, true), body -> null, null, new Reporter("heap"));
  private final PoolScope scope =
      new PoolScope(
          dispatcher,
          TaskEnvironment.ofAgents(false),
          new NestedWaits(dispatcher, null),
          new NestedRuns(),
          (task, failure) -> {});

  @ParameterizedTest
  @ValueSource(ints = {3, 30, 300})
  void agreesWithASortedMap(int numbers) {
    TaskHeap heap = new TaskHeap();
    TreeMap<Long, NumberedTask<?>> expected = new TreeMap<>();
    Random random = new Random(numbers);

    for (int step = 0; step < 3_000; step++) {
      boolean takesOldest = random.nextInt(4) == 0 && !expected.isEmpty();
      long number = takesOldest ? expected.firstKey() : random.nextInt(numbers);
      if (expected.containsKey(number)) {
        heap.remove(expected.remove(number));
      } else {
        heap.add(expected.computeIfAbsent(number, this::task));
      }

      Map.Entry<Long, NumberedTask<?>> oldest = expected.firstEntry();
      assertThat((Object) heap.oldest()).isSameAs(oldest == null ? null : oldest.getValue());
      List<NumberedTask<?>> listed = new ArrayList<>();
      heap.listInto(listed);
      assertThat(listed.stream().map(NumberedTask::number).sorted().toList())
          .isEqualTo(List.copyOf(expected.keySet()))
          .hasSize(heap.size());
    }
  }

  private NumberedTask<?> task(long number) {
    NumberedTask<?> task =
        new NumberedTask<Void>(scope, (Runnable) () -> {}, null, ReadyQueue.NORMAL) {
          @Override
          protected String describeKey() {
            return "no key";
          }
        };
    task.number = number;
    return task;
  }
}
