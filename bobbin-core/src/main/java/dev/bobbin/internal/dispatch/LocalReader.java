package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.dispatch.LocalQueues.Local;
import dev.bobbin.internal.dispatch.ReadyQueue.Level;
import dev.bobbin.internal.queue.Cursor;
import dev.bobbin.internal.support.Padding;
import org.jspecify.annotations.Nullable;

/**
 * One worker's way of taking from the {@link LocalQueues}: its own first, then the shared queue,
 * and then another's. Now and then a later one comes first, so that endless chains starve nothing.
 *
 * <p>Padded, as it is written for every task.
 */
final class LocalReader extends Padding {
  /** A look at an empty shared queue is nearly free, so this is small. */
  private static final int POLLS_PER_SHARED_TURN = 16;

  /** A theft costs several cache misses ({@code stealing-chains-looping}). */
  private static final int POLLS_PER_THEFT = 512;

  /** Some 15 µs of tiny tasks, which is a few wakes ({@code stealing-chains}). */
  private static final int POLLS_PER_SHARING = 256;

  private final ReadyQueue ready;
  private final LocalQueues queues;
  private final Cursor inOwn = new Cursor();
  private final Cursor inVictim = new Cursor();
  private @Nullable Local own;
  private int polls;
  private int firstVictim;
  private boolean stole;

  LocalReader(ReadyQueue ready, LocalQueues queues) {
    this.ready = ready;
    this.queues = queues;
  }

  /** Returns the queue that this worker submits to. */
  Local own() {
    if (own == null) {
      inOwn.reset();
      own = queues.acquire();
    }
    return own;
  }

  /** Call this when the worker retires. */
  void release() {
    if (own != null) {
      queues.release(own);
      own = null;
    }
  }

  /** Returns what {@link TaskQueue#poll} does, or null if it is the shared queue's turn. */
  @Nullable Runnable pollBeforeShared() {
    polls = (polls + 1) % POLLS_PER_THEFT;
    if (polls % POLLS_PER_SHARED_TURN != 0) {
      return pollOwn();
    }
    return polls == 0 ? steal() : null;
  }

  /** Returns what {@link TaskQueue#poll} does, from any local queue. */
  @Nullable Runnable poll() {
    Runnable task = pollOwn();
    return task == null ? steal() : task;
  }

  private @Nullable Runnable pollOwn() {
    stole = false;
    return own == null ? null : own.queue.poll(inOwn);
  }

  private @Nullable Runnable steal() {
    stole = true;
    Level[] victims = ready.locals();
    for (int left = victims.length; left > 0; left--) {
      firstVictim = (firstVictim + 1) % victims.length;
      inVictim.reset();
      Runnable task = victims[firstVictim].queue.poll(inVictim);
      if (task != null) {
        return task;
      }
    }
    return null;
  }

  /** Now and then, returns whether its own queue has tasks that another worker could run. */
  boolean isDueToShare() {
    return polls % POLLS_PER_SHARING == POLLS_PER_SHARING - 1
        && own != null
        && own.queue.hasWork(inOwn);
  }

  /** Whether any local queue has a task that may start, or is closed. */
  boolean hasWork() {
    if (own != null && own.queue.hasWork(inOwn)) {
      return true;
    }
    for (Level level : ready.locals()) {
      if (level.queue.hasWork()) {
        return true;
      }
    }
    return false;
  }

  /** Whether any local queue has a task. */
  boolean hasTask() {
    if (own != null && own.queue.peek(inOwn) != null) {
      return true;
    }
    for (Level level : ready.locals()) {
      inVictim.reset();
      if (level.queue.peek(inVictim) != null) {
        return true;
      }
    }
    return false;
  }

  /** Returns the time that was noted with the task just polled, or 0. */
  long stamp() {
    return (stole ? inVictim : inOwn).stamp();
  }
}
