package dev.bobbin.internal.dispatch;

import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.threads.PoolThread;
import dev.bobbin.internal.workers.TaskSource;
import dev.bobbin.internal.workers.WorkerSet;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.DelayQueue;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * How one worker waits in a user's queue. Only an interrupt can call it out of there, and that
 * interrupt must never reach a task.
 */
final class UserQueueSource implements TaskSource {
  private static final int BUSY = 0;
  private static final int WAITING = 1;
  private static final int BEING_INTERRUPTED = 2;

  /** After fewer in a row a worker sleeps at once, so a trickle costs no more CPU. */
  private static final int BURST_TASKS = 8;

  /** Among more, some always sleep, so a yield saves no wake ({@code flood-wide}). */
  private static final int MOST_THREADS_TO_YIELD = 4 * Runtime.getRuntime().availableProcessors();

  /** By exact class, as a subclass may count on being asked by {@code take}. */
  private static final Set<Class<?>> PLAIN_QUEUES =
      Set.of(
          ArrayBlockingQueue.class,
          DelayQueue.class,
          LinkedBlockingDeque.class,
          LinkedBlockingQueue.class,
          PriorityBlockingQueue.class);

  private final UserQueueDispatcher dispatcher;
  private final WorkerSet workers;
  private final BlockingQueue<Runnable> queue;
  private final boolean pollsLikeItTakes;
  private final AtomicInteger activity = new AtomicInteger(BUSY);
  private final AtomicLong completed = new AtomicLong();
  private long completedWhenLastEmpty;

  /** Published by the first write of {@link #WAITING}. */
  private @Nullable Thread thread;

  UserQueueSource(UserQueueDispatcher dispatcher) {
    this.dispatcher = dispatcher;
    this.workers = dispatcher.workers;
    this.queue = dispatcher.queue();
    this.pollsLikeItTakes = PLAIN_QUEUES.contains(queue.getClass());
  }

  long completed() {
    return completed.get();
  }

  boolean isBusy() {
    return activity.get() == BUSY;
  }

  @Override
  public @Nullable Runnable next() {
    if (thread == null) {
      thread = Thread.currentThread();
      dispatcher.register(this);
    }
    Runnable task = poll();
    if (task == null
        && pollsLikeItTakes
        && endsBurst()
        && workers.size() <= MOST_THREADS_TO_YIELD) {
      // The submitter may be waiting for this very core. A sleeper would cost it a wake.
      Thread.yield();
      task = poll();
    }
    return task != null ? task : awaitInterruptibly();
  }

  /** A worker that need not wait saves the two fences of a wait ({@code way-queue}). */
  private @Nullable Runnable poll() {
    return pollsLikeItTakes && !workers.isShutdown() && !workers.isOverLimit()
        ? queue.poll()
        : null;
  }

  private boolean endsBurst() {
    long inARow = completed() - completedWhenLastEmpty;
    completedWhenLastEmpty += inARow;
    return inARow >= BURST_TASKS;
  }

  private @Nullable Runnable awaitInterruptibly() {
    // Pairs with wake(), which follows each change of state or limits. Set after reading those,
    // this worker could miss both the change and the interrupt.
    activity.set(WAITING);
    try {
      PoolThread.releaseLoader();
      return await();
    } finally {
      PoolThread.reclaimLoader();
      while (!activity.compareAndSet(WAITING, BUSY)) {
        Thread.yield();
      }
    }
  }

  private @Nullable Runnable await() {
    long idleNanos = 0;
    while (!workers.isStopping() && !isFinished()) {
      if ((idleNanos > 0 || workers.isOverLimit()) && workers.tryRetire(idleNanos)) {
        break;
      }
      try {
        long allowed = workers.idleNanosAllowed();
        Runnable task = workers.isShutdown() ? finishQueue() : take(allowed);
        if (task != null) {
          return task;
        }
        idleNanos = workers.isShutdown() ? 0 : Math.max(1, allowed);
      } catch (InterruptedException woken) {
        idleNanos = 0;
      }
    }
    dispatcher.deregister(this);
    return null;
  }

  private boolean isFinished() {
    return workers.isShutdown()
        && queue.isEmpty()
        // Retiring looks at the queue again, for a follow-up that counts on this worker.
        && (!workers.takesFollowUps() || workers.tryRetire(Deadline.FOREVER));
  }

  private @Nullable Runnable take(long nanos) throws InterruptedException {
    return nanos == Deadline.FOREVER ? queue.take() : queue.poll(nanos, TimeUnit.NANOSECONDS);
  }

  /** Never waits long: if another worker takes the last task, nobody will say so. */
  private @Nullable Runnable finishQueue() throws InterruptedException {
    Runnable task = queue.poll();
    return task != null || queue.isEmpty() ? task : take(UserQueueDispatcher.RECHECK_NANOS);
  }

  @Override
  public long queuedAt(Runnable task) {
    return dispatcher.queuedAt(task);
  }

  @Override
  public @Nullable Runnable taskEnded(Runnable task) {
    completed.setOpaque(completed.getPlain() + 1);
    return null;
  }

  @Override
  public void wake() {
    if (activity.compareAndSet(WAITING, BEING_INTERRUPTED)) {
      try {
        if (thread != null) {
          thread.interrupt();
        }
      } finally {
        activity.set(WAITING);
      }
    }
  }
}
