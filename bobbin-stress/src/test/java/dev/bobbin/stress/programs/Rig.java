package dev.bobbin.stress.programs;

import dev.bobbin.ManualTime;
import dev.bobbin.stress.programs.Tasks.Task;
import java.time.Duration;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.Stream;

/**
 * One pool, with its tasks and its clock. The thread that makes it drives it, and must be alone in
 * its group: every other thread there is taken to be the pool's.
 */
final class Rig {
  private static final int MOST_THREADS = 64;

  final Tasks tasks = new Tasks();
  final ManualTime time = new ManualTime();
  final ThreadPoolExecutor pool;
  final boolean holdsTasksBack;

  private final Object startingLine = new Object();
  private final Map<Runnable, String> wrappers = new IdentityHashMap<>();
  private Task subject;

  Rig(Program.Pair pair, Program.Maker maker) {
    holdsTasksBack = pair.holdsTasksBack();
    pool = maker.make(this::newThread, time);
  }

  /** Returns what the call returned or threw. New threads wait for its end, so none races it. */
  Object take(Step step) {
    subject = null;
    synchronized (startingLine) {
      try {
        return step.call().apply(this);
      } catch (RuntimeException thrown) {
        return "throws " + thrown.getClass().getName();
      }
    }
  }

  /** Notes which task the present step is about. */
  Task about(Task task) {
    subject = task;
    return task;
  }

  String describe(Step step) {
    return subject == null ? step.text() : step.text().replaceFirst("<.*>", subject.toString());
  }

  /** Names what a pool queued. A scheduler's wrapper is first seen in the step that made it. */
  String name(Runnable queued) {
    return tasks.all().stream()
        .filter(task -> task == queued || task.future == queued)
        .map(Task::toString)
        .findFirst()
        .orElseGet(() -> wrappers.computeIfAbsent(queued, _ -> "wrapped " + subject));
  }

  /** Keeps the order up to the first timer that is not due. The JDK promises none from there on. */
  List<String> names(List<Runnable> queued) {
    return Stream.concat(
            queued.stream().takeWhile(Rest::isDue).map(this::name),
            queued.stream().dropWhile(Rest::isDue).map(this::name).sorted())
        .toList();
  }

  List<Thread> threads() {
    Thread[] group = new Thread[MOST_THREADS];
    return Arrays.stream(group, 0, Thread.enumerate(group))
        .filter(thread -> thread != Thread.currentThread())
        .toList();
  }

  /** Ends the pool, and returns the threads that outlive it. */
  List<Thread> dismantle(Duration patience) throws InterruptedException {
    pool.shutdownNow();
    tasks.openGates();
    for (Thread thread : threads()) {
      thread.join(patience.toMillis());
    }
    return threads();
  }

  private Thread newThread(Runnable worker) {
    Thread thread = new Thread(() -> work(worker));
    thread.setUncaughtExceptionHandler((_, failure) -> tasks.record("uncaught " + failure));
    return thread;
  }

  private void work(Runnable worker) {
    synchronized (startingLine) {
      // Getting in is all it takes: see take().
    }
    worker.run();
  }
}
