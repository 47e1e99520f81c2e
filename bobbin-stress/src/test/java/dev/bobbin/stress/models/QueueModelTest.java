package dev.bobbin.stress.models;

import dev.bobbin.internal.queue.Cursor;
import dev.bobbin.internal.queue.Slot;
import dev.bobbin.internal.queue.TaskQueue;
import dev.bobbin.internal.queue.Traversal;
import dev.bobbin.stress.Depth;
import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.jetbrains.kotlinx.lincheck.Actor;
import org.jetbrains.kotlinx.lincheck.execution.ExecutionScenario;
import org.jetbrains.lincheck.datastructures.IntGen;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Param;
import org.jetbrains.lincheck.datastructures.ThreadIdGen;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The queue behaves as a plain list would, and no operation waits for another thread. */
@Tag("models")
class QueueModelTest {
  private static final int CHUNK_SLOTS = 2;
  private static final int NO_LIMIT = 100;
  private static final int NO_TASK = -1;
  private static final int RANDOM_SCENARIOS = 10;
  private static final int SCHEDULES_PER_SCENARIO = 400;

  @Test
  void queueIsLinearizableAndObstructionFree() {
    ModelCheckingOptions options =
        new ModelCheckingOptions()
            .sequentialSpecification(Specification.class)
            .checkObstructionFreedom(true)
            .actorsBefore(4)
            .actorsPerThread(3)
            .actorsAfter(3)
            .iterations(Depth.times(RANDOM_SCENARIOS))
            .invocationsPerIteration(SCHEDULES_PER_SCENARIO);
    // The last place, and the end of the queue, lie in a chunk that is yet to be linked.
    options.addCustomScenario(after(2, List.of(call("offer", 3, 3)), List.of(call("offer", 4, 3))));
    options.addCustomScenario(
        after(2, List.of(offer(3)), List.of(call("close"), call("appended"))));
    // The head leaves a chunk while the tail, or a walk, is still on it.
    options.addCustomScenario(after(2, List.of(offer(3)), List.of(poll(2), poll(2), poll(2))));
    options.addCustomScenario(after(4, List.of(remove(4)), List.of(poll(2), poll(2), poll(2))));
    options.addCustomScenario(after(1, List.of(remove(1)), List.of(poll(2))));
    // Two walks let go of emptied chunks, and the head follows.
    options.addCustomScenario(
        after(
            7,
            List.of(remove(3), remove(4), remove(7)),
            List.of(remove(5), remove(6), poll(2), poll(2), poll(2))));
    options.check(Subject.class);
  }

  /** Two threads race on a queue of tasks 1 to {@code queued}. What is left is then read out. */
  private static ExecutionScenario after(int queued, List<Actor> one, List<Actor> other) {
    List<Actor> before = new ArrayList<>();
    for (int task = 1; task <= queued; task++) {
      before.add(offer(task));
    }
    List<Actor> audit =
        List.of(offer(0), call("appended"), poll(0), poll(0), poll(0), call("isExhausted"));
    return new ExecutionScenario(before, List.of(one, other), audit, null);
  }

  private static Actor offer(int task) {
    return call("offer", task, NO_LIMIT);
  }

  private static Actor poll(int thread) {
    return call("poll", thread);
  }

  private static Actor remove(int task) {
    return call("remove", task);
  }

  private static Actor call(String name, Object... arguments) {
    Method method =
        Arrays.stream(Subject.class.getMethods())
            .filter(each -> each.getName().equals(name))
            .findFirst()
            .orElseThrow();
    return new Actor(method, List.of(arguments));
  }

  private record Task(int id) implements Runnable {
    @Override
    public void run() {}
  }

  /** The shipped queue, used as the dispatcher uses it. */
  @Param(name = "task", gen = IntGen.class, conf = "1:3")
  public static final class Subject {
    private final TaskQueue queue = new TaskQueue(CHUNK_SLOTS);

    /** One for each thread, and one each for the parts before and after the race. */
    private final Cursor[] cursors = {new Cursor(), new Cursor(), new Cursor(), new Cursor()};

    @Operation
    public long offer(
        @Param(name = "task") int task, @Param(gen = IntGen.class, conf = "3:8") int limit) {
      return queue.offer(new Task(task), limit);
    }

    @Operation
    public int poll(@Param(gen = ThreadIdGen.class) int thread) {
      Runnable task;
      do {
        task = queue.poll(cursors[thread]);
      } while (task == TaskQueue.LOST_RACE);
      return task == null ? NO_TASK : ((Task) task).id();
    }

    @Operation
    public boolean remove(@Param(name = "task") int task) {
      Traversal traversal = queue.traverse();
      for (Slot slot; (slot = traversal.next(0)) != null; ) {
        if (((Task) slot.task()).id() == task && slot.remove()) {
          return true;
        }
      }
      return false;
    }

    @Operation(runOnce = true)
    public void close() {
      queue.close();
    }

    @Operation
    public boolean hasWork() {
      return queue.hasWork();
    }

    public boolean isExhausted() {
      return queue.isExhausted();
    }

    @Operation
    public long appended() {
      return queue.appended();
    }
  }

  /** What each operation means on one thread. */
  public static final class Specification {
    private final Deque<Integer> tasks = new ArrayDeque<>();
    private long appended;
    private boolean closed;

    public long offer(int task, int limit) {
      if (closed || appended >= limit) {
        return closed ? TaskQueue.CLOSED : TaskQueue.FULL;
      }
      tasks.add(task);
      return appended++;
    }

    public int poll(int thread) {
      return tasks.isEmpty() ? NO_TASK : tasks.remove();
    }

    public boolean remove(int task) {
      return tasks.remove(task);
    }

    public void close() {
      closed = true;
    }

    public boolean hasWork() {
      return closed || !tasks.isEmpty();
    }

    public boolean isExhausted() {
      return closed && tasks.isEmpty();
    }

    public long appended() {
      return appended;
    }
  }
}
