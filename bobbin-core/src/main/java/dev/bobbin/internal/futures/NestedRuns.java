package dev.bobbin.internal.futures;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps interrupts apart when a thread runs one task inside another. A thread has one interrupt
 * flag, so an interrupt that is meant for an outer task is held back until the inner one has
 * returned.
 */
public final class NestedRuns {
  /** Its atomic {@code compute} orders interrupts against each other and a thread's first entry. */
  private final ConcurrentHashMap<Thread, Stack> stacks = new ConcurrentHashMap<>();

  /** The tasks that one thread has entered and not left. */
  private static final class Stack {
    volatile @Nullable Run innermost;
    volatile boolean isBeingInterrupted;

    /** Returns once no interrupt that was aimed before the change can still arrive. */
    void setInnermost(@Nullable Run run) {
      innermost = run;
      // Pairs with interrupt(), which raises the flag and then reads the innermost run.
      while (isBeingInterrupted) {
        Thread.yield();
      }
    }
  }

  /** One task that runs inside another. */
  public static final class Run {
    private final Stack stack;
    private final Runnable task;
    private final @Nullable Run outer;
    private final int depth;
    private boolean owesOuterAnInterrupt;

    private Run(Stack stack, Runnable task) {
      this.stack = stack;
      this.task = task;
      this.outer = stack.innermost;
      this.depth = outer == null ? 1 : outer.depth + 1;
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean runs(Runnable wanted) {
      return task == wanted
          || (wanted instanceof TaskFuture<?> future && Futures.runs(task, future));
    }
  }

  private @Nullable Run innermostOf(Thread thread) {
    Stack stack = stacks.get(thread);
    return stack == null ? null : stack.innermost;
  }

  /** Returns how many tasks the calling thread has entered and not left. */
  public int depth() {
    Run run = innermostOf(Thread.currentThread());
    return run == null ? 0 : run.depth;
  }

  /** Returns the tasks that a thread has entered and not left. */
  public List<Runnable> tasksOf(Thread thread) {
    List<Runnable> tasks = new ArrayList<>();
    for (Run run = innermostOf(thread); run != null; run = run.outer) {
      tasks.add(run.task);
    }
    return tasks;
  }

  /** Saves and clears the calling thread's interrupt, before it runs a nested task. */
  public Run enter(Runnable task) {
    Stack known = stacks.get(Thread.currentThread());
    Run run = new Run(known == null ? new Stack() : known, task);
    if (known == null) {
      stacks.put(Thread.currentThread(), run.stack);
    }
    run.stack.setInnermost(run);
    if (Thread.interrupted()) {
      run.owesOuterAnInterrupt = true;
    }
    return run;
  }

  /** Discards the inner task's interrupt and restores the outer one's. */
  public void leave(Run run) {
    Thread.interrupted();
    run.stack.setInnermost(run.outer);
    if (run.outer == null) {
      stacks.remove(Thread.currentThread());
    }
    if (run.owesOuterAnInterrupt) {
      Thread.currentThread().interrupt();
    }
  }

  /** Interrupts {@code task} on {@code runner}: now, or when the tasks inside it have returned. */
  public void interrupt(Thread runner, Runnable task) {
    stacks.compute(
        runner,
        (thread, stack) -> {
          if (stack == null) {
            thread.interrupt();
            return null;
          }
          stack.isBeingInterrupted = true;
          try {
            interrupt(thread, task, stack.innermost);
          } finally {
            stack.isBeingInterrupted = false;
          }
          return stack;
        });
  }

  private static void interrupt(Thread runner, Runnable task, @Nullable Run innermost) {
    if (innermost == null || innermost.runs(task)) {
      runner.interrupt();
      return;
    }
    Run inside = innermost;
    while (inside.outer != null && !inside.outer.runs(task)) {
      inside = inside.outer;
    }
    inside.owesOuterAnInterrupt = true;
  }
}
