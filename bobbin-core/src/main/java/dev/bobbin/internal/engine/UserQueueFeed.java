package dev.bobbin.internal.engine;

import dev.bobbin.internal.support.Deadline;
import dev.bobbin.internal.threads.PoolThread;
import dev.bobbin.internal.workers.Crew;
import dev.bobbin.internal.workers.Feed;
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
final class UserQueueFeed implements Feed {
  private static final int BUSY = 0;
  private static final int WAITING = 1;
  private static final int BEING_ROUSED = 2;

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

  private final UserQueueEngine engine;
  private final Crew crew;
  private final BlockingQueue<Runnable> queue;
  private final boolean pollsLikeItTakes;
  private final AtomicInteger activity = new AtomicInteger(BUSY);
  private final AtomicLong completed = new AtomicLong();
  private long completedWhenLastEmpty;

  /** Published by the first write of {@link #WAITING}. */
  private @Nullable Thread thread;

  UserQueueFeed(UserQueueEngine engine) {
    this.engine = engine;
    this.crew = engine.crew;
    this.queue = engine.queue();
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
      engine.enlist(this);
    }
    Runnable task = poll();
    if (task == null && pollsLikeItTakes && endsBurst() && crew.size() <= MOST_THREADS_TO_YIELD) {
      // The submitter may be waiting for this very core. A sleeper would cost it a wake.
      Thread.yield();
      task = poll();
    }
    return task != null ? task : awaitRousably();
  }

  /** A worker that need not wait saves the two fences of a wait ({@code way-queue}). */
  private @Nullable Runnable poll() {
    return pollsLikeItTakes && !crew.isShutdown() && !crew.isOverstaffed() ? queue.poll() : null;
  }

  private boolean endsBurst() {
    long inARow = completed() - completedWhenLastEmpty;
    completedWhenLastEmpty += inARow;
    return inARow >= BURST_TASKS;
  }

  private @Nullable Runnable awaitRousably() {
    // Pairs with rouse(), which follows each change of state or limits. Set after reading those,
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
    while (!crew.isStopping() && !isFinished()) {
      if ((idleNanos > 0 || crew.isOverstaffed()) && crew.tryRetire(idleNanos)) {
        break;
      }
      try {
        long allowed = crew.idleNanosAllowed();
        Runnable task = crew.isShutdown() ? finishQueue() : take(allowed);
        if (task != null) {
          return task;
        }
        idleNanos = crew.isShutdown() ? 0 : Math.max(1, allowed);
      } catch (InterruptedException roused) {
        idleNanos = 0;
      }
    }
    engine.discharge(this);
    return null;
  }

  private boolean isFinished() {
    return crew.isShutdown()
        && queue.isEmpty()
        // Retiring looks at the queue again, for a follow-up that counts on this worker.
        && (!crew.takesFollowUps() || crew.tryRetire(Deadline.FOREVER));
  }

  private @Nullable Runnable take(long nanos) throws InterruptedException {
    return nanos == Deadline.FOREVER ? queue.take() : queue.poll(nanos, TimeUnit.NANOSECONDS);
  }

  /** Never waits long: if another worker takes the last task, nobody will say so. */
  private @Nullable Runnable finishQueue() throws InterruptedException {
    Runnable task = queue.poll();
    return task != null || queue.isEmpty() ? task : take(UserQueueEngine.RECHECK_NANOS);
  }

  @Override
  public long queuedAt(Runnable task) {
    return engine.queuedAt(task);
  }

  @Override
  public void taskEnded() {
    completed.setOpaque(completed.getPlain() + 1);
  }

  @Override
  public void rouse() {
    if (activity.compareAndSet(WAITING, BEING_ROUSED)) {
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
