package dev.bobbin.internal.retry;

import dev.bobbin.internal.dispatch.Gate;
import dev.bobbin.internal.dispatch.NumberedTask;
import dev.bobbin.internal.dispatch.OwnQueueDispatcher;
import dev.bobbin.internal.dispatch.ReadyQueue;
import dev.bobbin.internal.dispatch.TaskHeap;
import dev.bobbin.internal.dispatch.Turn;
import dev.bobbin.internal.queue.TaskQueue;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The gate of retries. A task waits here between two attempts, and keeps its key and its place. */
public final class BackOffs extends Gate<TaskWithAttempts<?>> {
  private final Alarms alarms;

  /** One for each priority. Guarded by this object's monitor. */
  private final List<TaskHeap> waiting =
      Stream.generate(TaskHeap::new).limit(ReadyQueue.PRIORITIES).toList();

  public BackOffs(OwnQueueDispatcher dispatcher, Alarms alarms) {
    super(dispatcher);
    this.alarms = alarms;
  }

  Alarms alarms() {
    return alarms;
  }

  /** The bound applies only to a task that its submitter ran, and that has never had a place. */
  @Override
  public synchronized long take(TaskWithAttempts<?> task, long bound) {
    if (dispatcher.isClosed()) {
      return TaskQueue.CLOSED;
    }
    long accepted = OwnQueueDispatcher.NOT_READY;
    if (task.number() == NumberedTask.NONE) {
      accepted = admit(task, bound);
    } else {
      readmit(task);
    }
    if (accepted >= 0) {
      waiting.get(task.priority()).add(task);
    }
    return accepted;
  }

  /** For a worker's task whose back-off is zero. Returns false if the pool has been stopped. */
  boolean skip(TaskWithAttempts<?> task, Turn turn) {
    return passThrough(task, turn);
  }

  /** Ends a task's back-off. It never goes on within a turn, as its last run is not yet counted. */
  @Override
  public @Nullable NumberedTask<?> release(TaskWithAttempts<?> task, @Nullable Turn turn) {
    synchronized (this) {
      if (!holds(task)) {
        return null;
      }
      waiting.get(task.priority()).remove(task);
      restartWait(task);
      if (!moveToReadyQueue(task, turn)) {
        waiting.get(task.priority()).add(task);
        return null;
      }
    }
    if (turn == null) {
      dispatcher.wakeForAccepted();
      dispatcher.startThreadsForAccepted();
    }
    return null;
  }

  @Override
  protected synchronized boolean claim(NumberedTask<?> task) {
    boolean waits = holds(task);
    if (waits) {
      waiting.get(task.priority()).remove(task);
      takeOut(task);
    }
    return waits;
  }

  @Override
  protected synchronized void listInto(List<NumberedTask<?>> sink) {
    waiting.forEach(heap -> heap.listInto(sink));
  }

  @Override
  protected synchronized @Nullable NumberedTask<?> oldest(
      int priority, long limit, Predicate<Runnable> wanted) {
    return waiting.get(priority).oldest(wanted);
  }
}
