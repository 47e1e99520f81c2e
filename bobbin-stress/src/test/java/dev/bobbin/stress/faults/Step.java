package dev.bobbin.stress.faults;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/**
 * An instruction of the shipped classes at which a thread can be stalled or made to fail.
 *
 * @param number its place among all steps
 * @param allocates whether it needs the heap
 */
public record Step(int number, String where, boolean allocates) {
  private static final List<Step> ALL = new CopyOnWriteArrayList<>();

  private static volatile Thread director;
  private static volatile Consumer<Step> observer;

  static synchronized int register(String where, boolean allocates) {
    ALL.add(new Step(ALL.size(), where, allocates));
    return ALL.size() - 1;
  }

  /** Sets what other threads than the caller do as they reach a step. Null is nothing. */
  static void observe(Consumer<Step> newObserver) {
    director = Thread.currentThread();
    observer = newObserver;
  }

  /** Called by the code that {@link StepWeaver} adds. */
  public static void reach(int number) {
    Consumer<Step> now = observer;
    if (now != null && Thread.currentThread() != director) {
      now.accept(ALL.get(number));
    }
  }

  @Override
  public String toString() {
    return where;
  }
}
