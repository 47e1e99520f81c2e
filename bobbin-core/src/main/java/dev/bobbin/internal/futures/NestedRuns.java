package dev.bobbin.internal.futures;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps interrupts apart when a thread runs one task inside another. A thread has one interrupt
 * flag, so an interrupt that is meant for an outer task is held back until the inner one has
 * returned.
 */
public final class NestedRuns {
  /** Its atomic {@code compute} is what orders an interrupt against entering and leaving. */
  private final ConcurrentHashMap<Thread, Level> innermost = new ConcurrentHashMap<>();

  private static final class Level {
    final Runnable task;
    final @Nullable Level outer;
    final int depth;
    boolean owesOuterAnInterrupt = Thread.interrupted();

    Level(Runnable task, @Nullable Level outer) {
      this.task = task;
      this.outer = outer;
      this.depth = outer == null ? 1 : outer.depth + 1;
    }
  }

  /** Returns how many tasks the calling thread has entered and not left. */
  public int depth() {
    Level level = innermost.get(Thread.currentThread());
    return level == null ? 0 : level.depth;
  }

  /** Returns the tasks that a thread has entered and not left. */
  public List<Runnable> tasksOf(Thread thread) {
    List<Runnable> tasks = new ArrayList<>();
    for (Level level = innermost.get(thread); level != null; level = level.outer) {
      tasks.add(level.task);
    }
    return tasks;
  }

  /** Saves and clears the calling thread's interrupt, before it runs a nested task. */
  public void enter(Runnable task) {
    innermost.compute(Thread.currentThread(), (thread, outer) -> new Level(task, outer));
  }

  /** Discards the inner task's interrupt and restores the outer one's. */
  public void leave() {
    innermost.compute(
        Thread.currentThread(),
        (thread, level) -> {
          Thread.interrupted();
          if (Objects.requireNonNull(level).owesOuterAnInterrupt) {
            thread.interrupt();
          }
          return level.outer;
        });
  }

  /** Interrupts {@code task} on {@code runner}: now, or when the tasks inside it have returned. */
  @SuppressWarnings("ReferenceEquality")
  public void interrupt(Thread runner, Runnable task) {
    innermost.compute(
        runner,
        (thread, level) -> {
          if (level == null || level.task == task) {
            thread.interrupt();
          } else {
            Level inside = level;
            while (inside.outer != null && inside.outer.task != task) {
              inside = inside.outer;
            }
            inside.owesOuterAnInterrupt = true;
          }
          return level;
        });
  }
}
