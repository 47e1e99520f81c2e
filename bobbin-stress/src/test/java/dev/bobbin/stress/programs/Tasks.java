package dev.bobbin.stress.programs;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The tasks of one run. Every task stops at a gate when it starts, even one that does not block.
 * Those are let through one at a time, so that no outcome depends on a race between two threads.
 */
final class Tasks {
  enum Kind {
    BLOCKS,
    RETURNS,
    THROWS,
    BLOCKS_THEN_THROWS;

    boolean blocks() {
      return this == BLOCKS || this == BLOCKS_THEN_THROWS;
    }

    boolean fails() {
      return this == THROWS || this == BLOCKS_THEN_THROWS;
    }
  }

  private final Thread driver = Thread.currentThread();
  private final List<Task> made = new ArrayList<>();
  private final Queue<String> events = new ConcurrentLinkedQueue<>();
  private volatile boolean gatesAreOpen;

  Task add(Kind kind) {
    Task task = new Task("#" + (made.size() + 1), kind);
    made.add(task);
    return task;
  }

  List<Task> all() {
    return made;
  }

  List<Task> running() {
    return made.stream().filter(task -> task.runner != null).toList();
  }

  boolean isOneLeaving() {
    return made.stream().anyMatch(task -> task.released);
  }

  void record(String event) {
    events.add(event);
  }

  /** Returns what happened since the last call. Threads that one step wakes have no order. */
  Collection<String> takeEvents() {
    return Stream.generate(events::poll).takeWhile(event -> event != null).sorted().toList();
  }

  void openGates() {
    gatesAreOpen = true;
    running().forEach(Task::release);
  }

  final class Task implements Runnable {
    final Kind kind;

    /** Null if it was given to {@code execute}, or refused. */
    Future<?> future;

    private final String name;
    private final Queue<Runnable> errands = new ConcurrentLinkedQueue<>();
    private volatile Thread runner;
    private volatile boolean released;

    private Task(String name, Kind kind) {
      this.name = name;
      this.kind = kind;
    }

    @Override
    public void run() {
      if (Thread.currentThread() == driver) {
        record(name + " runs on its submitter");
      } else {
        record(name + " starts");
        waitAtGate();
        record(name + " ends");
      }
      if (kind.fails()) {
        throw new ArithmeticException(name);
      }
    }

    Callable<String> asCallable() {
      return () -> {
        run();
        return name;
      };
    }

    /** Makes a call on the thread of this task, which must be at its gate. */
    <T> T callInside(Supplier<T> call) {
      CompletableFuture<T> answer = CompletableFuture.supplyAsync(call, errands::add);
      LockSupport.unpark(runner);
      return answer.join();
    }

    void release() {
      Thread waiting = runner;
      released = true;
      LockSupport.unpark(waiting);
    }

    /** Outlasts an interrupt and leaves it set, for the pool to keep from the next task. */
    private void waitAtGate() {
      runner = Thread.currentThread();
      boolean interrupted = false;
      while (!released && !gatesAreOpen) {
        LockSupport.park(this);
        for (Runnable errand; (errand = errands.poll()) != null; ) {
          errand.run();
        }
        if (Thread.interrupted()) {
          interrupted = true;
          record(name + " is interrupted");
        }
      }
      runner = null;
      released = false;
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }

    @Override
    public String toString() {
      return name;
    }
  }
}
