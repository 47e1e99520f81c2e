package dev.bobbin.internal.dispatch;

import dev.bobbin.Task;
import dev.bobbin.internal.futures.Outcomes;
import dev.bobbin.internal.futures.TaskFuture;
import dev.bobbin.internal.queue.Chunk;
import dev.bobbin.internal.queue.TaskQueue;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A future that knows its slot in the ready queue, so that cancelling it frees its place. */
public class PoolTask<T extends @Nullable Object> extends TaskFuture<T>
    implements Task<T>, TaskQueue.Locator {
  /**
   * The {@link Chunk} that it was queued in, or null. It is set before the slot is filled, and may
   * be stale, as emptying that slot is what decides who has the task. It may also be another task
   * that is queued in its stead. A {@link NumberedTask} has more locations.
   */
  @Nullable Object location;

  private int slot;

  /** See {@link TaskFuture#TaskFuture(FutureScope, Object, Object)}. */
  public PoolTask(PoolScope scope, Object body, @Nullable Object result) {
    super(scope, body, result);
  }

  protected final PoolScope pool() {
    return (PoolScope) scope();
  }

  /** On any other pool, it is a task like any other. */
  final boolean belongsTo(OwnQueueDispatcher dispatcher) {
    return pool().isOn(dispatcher);
  }

  // Coming in

  /** See {@link OwnQueueDispatcher#enter}. */
  protected long enter(long bound) {
    return pool().dispatcher().append(this, this, bound);
  }

  @Override
  public void locate(Chunk chunk, int index, long position) {
    slot = index;
    location = chunk;
  }

  /** Whether it was accepted for a later time, and so is never evicted. */
  public boolean wasTimer() {
    return false;
  }

  /** Whether a timeout may end it at any moment. */
  public boolean hasTimeout() {
    return false;
  }

  /** Starts the clocks that count from its submission, unless they are running. */
  protected void startTimeouts() {}

  /** Call this when it is refused. Returns false if it has timed out, or is about to. */
  public boolean cancelTimeout() {
    return true;
  }

  // Going out

  /** Whether it has been queued as itself, and has neither started nor been removed. */
  public boolean isQueued() {
    return location instanceof PoolTask<?> carrier ? carrier.isQueued() : location != null;
  }

  /** Returns the task that is queued in its stead, or else this one. */
  final PoolTask<?> queuedAs() {
    return location instanceof PoolTask<?> carrier ? carrier : this;
  }

  /** Has cancelling or helping with a plain future of this pool act on this task, which runs it. */
  protected final void standInFor(Runnable body) {
    PoolTask<?> own = pool().dispatcher().asOwn(body);
    if (own != null && !(own instanceof NumberedTask)) {
      own.location = this;
    }
  }

  public int priority() {
    return ReadyQueue.NORMAL;
  }

  /** Takes it from the ready queue. Unless this returns false, call {@link #leave} later. */
  boolean claimIfReady() {
    return location instanceof Chunk chunk && chunk.remove(slot, this);
  }

  /** Like {@link #claimIfReady}, from wherever it waits. It runs no user code. */
  public boolean claim() {
    return claimIfReady();
  }

  /** For whoever has just claimed it: returns when it was queued, or 0. */
  long queuedAt() {
    return location instanceof Chunk chunk ? chunk.stampOf(slot) : 0;
  }

  /** Gives up a task that the caller has claimed, whether or not it has run it. */
  public void leave() {
    // Or the future would keep the whole chunk alive.
    location = null;
  }

  /** Takes it out of the pool unrun. Returns false if it is not waiting there. */
  public final boolean remove() {
    PoolTask<?> queued = queuedAs();
    boolean claimed = queued.claim();
    if (claimed) {
      queued.finishRemoval();
    }
    return claimed;
  }

  /** Says that the caller will end it as soon as it has removed it. */
  public void expectEnd() {}

  /** The half of {@link #remove} that follows the claim, and may run user code. */
  public final void finishRemoval() {
    try {
      leave();
    } finally {
      pool().dispatcher().taskRemoved();
    }
  }

  @Override
  public void run() {
    // A worker has emptied the slot already. Anyone else who calls this has not.
    if (!(pool().helps() && remove())) {
      location = null;
    }
    super.run();
  }

  @Override
  protected final void endedFromOutside() {
    pool().beginEnding();
    try {
      // First, as the removal may end the pool.
      pool().listener().ended(this, null);
      beforeRemoval();
    } finally {
      remove();
    }
  }

  /** Called when it has been cancelled or has timed out, before its readers are told. */
  protected void beforeRemoval() {}

  @Override
  protected final void readersTold() {
    pool().finishEnding();
  }

  // As users see it

  @Override
  public final Status status() {
    // Asked in the order of a task's life, so that each answer was true at some moment.
    if (!isClaimed()) {
      return Status.QUEUED;
    }
    if (!isDone()) {
      return Status.RUNNING;
    }
    if (isCancelled()) {
      return Status.CANCELLED;
    }
    return hasSucceeded() ? Status.SUCCEEDED : Status.FAILED;
  }

  @Override
  public final Task<T> onComplete(
      BiConsumer<? super @Nullable T, ? super @Nullable Throwable> callback) {
    Outcomes.tell(this, callback);
    return this;
  }

  @Override
  public final CompletableFuture<T> toCompletableFuture() {
    return Outcomes.toCompletableFuture(this);
  }

  @Override
  public final String toString() {
    return "Task" + label() + "[" + status() + "]";
  }
}
